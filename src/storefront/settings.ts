import { z } from 'zod';
import { duration, modulePath, webUrl } from '../config/fields.ts';

export const storefrontSchema = z
  .strictObject({
    backend: modulePath.optional(),
    sessionExpiresAfter: duration.prefault('1d'),
    policies: z
      .array(
        z.strictObject({
          title: z.string().min(1),
          text: z.string().min(1).max(3000),
          url: webUrl.optional(),
        }),
      )
      .default([]),
  })
  .prefault({});

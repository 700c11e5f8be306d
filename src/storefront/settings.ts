import { z } from 'zod';
import { duration, webUrl } from '../config/fields.ts';

export const storefrontSchema = z
  .strictObject({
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

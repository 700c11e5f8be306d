import { z } from 'zod';
import { duration, webUrl } from '../config/fields.ts';

export const recoverySchema = z
  .strictObject({
    enabled: z.boolean().default(true),
    waitAfterDecline: duration.prefault('30m'),
    /** For each buyer. */
    atMostEvery: duration.prefault('7d'),
    linkLifetime: duration.prefault('7d'),
    firstRetryAfter: duration.prefault('5s'),
    retryFor: duration.prefault('1d'),
    /** One of the shop's discount codes. */
    code: z.string().min(1).optional(),
    bloomreach: z
      .strictObject({
        url: webUrl.default('https://api.exponea.com'),
        projectToken: z.string().regex(/^[\w-]+$/, "Write the project's token"),
        /** The customer id that holds an email address. */
        idName: z.string().default('registered'),
        timeout: duration.prefault('10s'),
      })
      .optional(),
  })
  .prefault({});

export type BloomreachSettings = NonNullable<z.output<typeof recoverySchema>['bloomreach']>;

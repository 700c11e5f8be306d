import { z } from 'zod';
import { duration } from '../config/fields.ts';

export const UCP_VERSIONS = ['2026-01-11', '2026-01-23', '2026-04-08', '2026-08-25'] as const;

/** docs/ucp.md describes each. */
export const ucpSchema = z
  .strictObject({
    version: z.enum(UCP_VERSIONS).default('2026-08-25'),
    access: z.enum(['registered', 'signed', 'anyone']).default('registered'),
    profileTimeout: duration.prefault('3s'),
    paymentHandler: z
      .string()
      .regex(/^[a-z][a-z0-9]*(\.[a-z][a-z0-9_]*)+$/, 'Write a reverse-domain name, such as com.example.pay')
      .optional(),
  })
  .prefault({});

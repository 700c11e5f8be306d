import { z } from 'zod';
import { duration, webUrl } from '../config/fields.ts';

export const TONES = ['friendly', 'professional', 'casual', 'urgent'] as const;
export const LANGUAGES = ['en', 'es', 'fr'] as const;

export type Tone = (typeof TONES)[number];
export type Language = (typeof LANGUAGES)[number];

export const postPurchaseSchema = z
  .strictObject({
    /** The shop's name by default. */
    companyName: z.string().min(1).optional(),
    tone: z.enum(TONES).default('professional'),
    language: z.enum(LANGUAGES).default('en'),
    /** Whether those who are mailed a confirmation also hear of shipping and delivery. */
    emailUpdates: z.boolean().default(true),
    webhookUrl: webUrl.optional(),
    waitForModel: duration.prefault('5s'),
  })
  .prefault({});

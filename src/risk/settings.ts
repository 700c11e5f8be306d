import { z } from 'zod';
import { duration, webUrl } from '../config/fields.ts';

export const riskSchema = z
  .strictObject({
    enabled: z.boolean().default(true),
    /** Well inside the seven days for which a card authorization usually lasts. */
    reviewWithin: duration.prefault('3d'),
    /** Multiplies the built-in amounts, which are sized for dollars. */
    amountScale: z.number().positive().optional(),
    canarySamples: z.int().min(1).default(50),
    loomi: z
      .strictObject({
        url: webUrl,
        projectId: z.string().min(1),
        triggerId: z.string().min(1).optional(),
        ltvProperty: z.string().default('lifetime_value'),
        churnPredictionId: z.string().min(1).optional(),
        /** The arguments of an `execute_analytics` call that gives `conversion_rate`. */
        analytics: z.record(z.string(), z.json()).optional(),
        cacheFor: duration.prefault('24h'),
        callEvery: duration.prefault('1s'),
        timeout: duration.prefault('5s'),
      })
      .optional(),
    paypal: z
      .strictObject({ webhookId: z.string().min(1), url: webUrl.default('https://api.paypal.com') })
      .optional(),
  })
  .prefault({});

export type RiskSettings = z.output<typeof riskSchema>;
export type LoomiSettings = NonNullable<RiskSettings['loomi']>;
export type PayPalSettings = NonNullable<RiskSettings['paypal']>;

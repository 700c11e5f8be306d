import { z } from 'zod';
import { duration, percent } from '../config/fields.ts';
import { WHOLE } from '../money/arithmetic.ts';

const tag = z.string().trim().min(1).toLowerCase();
const dayOfYear = z
  .string()
  .refine((day) => z.iso.date().safeParse(`2000-${day}`).success, 'Write a month and a day, such as 11-27');

export const promotionsSchema = z
  .strictObject({
    enabled: z.boolean().default(false),
    /** Only products with one of these tags. Without it, all. */
    tags: z.array(tag).min(1).optional(),
    margin: percent.refine((rate) => rate < WHOLE, 'Write a margin below 100').prefault(20),
    maxPercent: z.literal([5, 10, 15]).default(15),
    highStockAbove: z.int().min(0).default(50),
    seasons: z.array(dayOfYear).default(['11-27', '12-25']),
    newTag: tag.default('new'),
    clearanceTag: tag.default('clearance'),
    competitorPricesLast: duration.prefault('30d'),
  })
  .prefault({});

export type PromotionRules = z.output<typeof promotionsSchema>;

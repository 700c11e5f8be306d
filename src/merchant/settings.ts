import { z } from 'zod';
import { duration, modulePath, money, percent } from '../config/fields.ts';
import type { Amount, Rate } from '../money/arithmetic.ts';

/** The limits on one staged change. */
export interface Guardrails {
  maxItems: number;
  maxPriceMove: Rate;
  maxPromotion: Rate;
  maxRestock: number;
  maxCampaignBudget: Amount;
  /** The names under which a backend keeps a price, such as a nightly rate. Each is held to `maxPriceMove`. */
  priceFields: string[];
  protectedFields: string[];
}

export interface MerchantSettings {
  backend?: string;
  guardrails: Guardrails;
  /** An order that has not shipped after this long is an issue. */
  shipWithin: number;
}

const fieldNames = z.array(z.string().min(1).toLowerCase()).default([]);
const PROTECTED = ['id', 'product_id', 'currency', 'tax_class', 'compliance_notes'];

export function merchantSchema(currency: string): z.ZodType<MerchantSettings> {
  return z
    .strictObject({
      backend: modulePath.optional(),
      guardrails: z
        .strictObject({
          maxItems: z.int().min(1).max(100).default(25),
          maxPriceMove: percent.prefault(20),
          maxPromotion: percent.prefault(50),
          maxRestock: z.int().min(0).max(1_000_000).default(500),
          maxCampaignBudget: money(currency).prefault(10_000),
          priceFields: fieldNames.transform((more) => ['price', ...more]),
          protectedFields: fieldNames.transform((more) => [...PROTECTED, ...more]),
        })
        .prefault({}),
      shipWithin: duration.prefault('3d'),
    })
    .prefault({});
}

import { z } from 'zod';
import { agentsSchema } from '../agents/settings.ts';
import { ucpSchema } from '../access/ucp-settings.ts';
import { cartsSchema } from '../carts/settings.ts';
import { limitsSchema } from '../limits/settings.ts';
import { retentionSchema } from '../retention/settings.ts';
import { mailSchema } from '../mail/settings.ts';
import { catalogSchema } from '../catalog/import/settings.ts';
import { feedsSchema } from '../feeds/settings.ts';
import { loyaltySchema } from '../loyalty/settings.ts';
import { merchantSchema, type MerchantSettings } from '../merchant/settings.ts';
import { isCurrency } from '../money/currency.ts';
import { orderExportSchema } from '../order-export/settings.ts';
import { postPurchaseSchema } from '../post-purchase/settings.ts';
import { promotionsSchema } from '../promotions/settings.ts';
import { systemsSchema } from '../systems/settings.ts';
import { recoverySchema } from '../recovery/settings.ts';
import { riskSchema } from '../risk/settings.ts';
import { storefrontSchema } from '../storefront/settings.ts';
import { widgetSchema } from '../widget/settings.ts';
import { consoleSchema } from '../traffic/settings.ts';
import { duration, webUrl } from './fields.ts';
import { country, discountsSchema, type PricingRules, shippingSchema, taxSchema } from './pricing-schema.ts';

export const currencySchema = z.looseObject({
  currency: z.string().toUpperCase().refine(isCurrency, 'Write an ISO 4217 code, such as USD'),
});

/** The settings that hold no amounts. docs/configuration.md describes each. */
const settings = z.strictObject({
  ...currencySchema.shape,
  name: z.string().min(1),
  publicUrl: webUrl.transform((url) => url.replace(/\/+$/, '')).optional(),
  catalog: catalogSchema,
  links: z.strictObject({ terms: webUrl, privacy: webUrl, returns: webUrl.optional() }),
  ucp: ucpSchema,
  carts: cartsSchema,
  console: consoleSchema,
  storefront: storefrontSchema,
  orderExport: orderExportSchema,
  systems: systemsSchema,
  checkout: z
    .strictObject({
      expiresAfter: duration.prefault('6h'),
      challengeExpiresAfter: duration.prefault('15m'),
      answerWithin: duration.prefault('10s'),
    })
    .prefault({}),
  limits: limitsSchema,
  retention: retentionSchema,
  mail: mailSchema,
  agents: agentsSchema,
  risk: riskSchema,
  recovery: recoverySchema,
  postPurchase: postPurchaseSchema,
  payments: z
    .strictObject({
      provider: z.enum(['sandbox', 'stripe']).default('sandbox'),
      merchantId: z.string().min(1).default('demo'),
      capture: z.enum(['at_once', 'on_shipment']).default('at_once'),
      timeout: duration.prefault('8s'),
      acquirer: z.strictObject({ bin: z.string(), country, merchantId: z.string() }).optional(),
    })
    .prefault({}),
  feeds: feedsSchema,
  loyalty: loyaltySchema,
  widget: widgetSchema,
  webhooks: z
    .strictObject({
      url: webUrl.optional(),
      timeout: duration.prefault('10s'),
      firstRetryAfter: duration.prefault('1s'),
      retryFor: duration.prefault('3d'),
    })
    .prefault({}),
});

export type ShopConfig = z.output<typeof settings> & PricingRules & { merchant: MerchantSettings };

export function shopSchema(currency: string): z.ZodType<ShopConfig> {
  return settings.extend({
    merchant: merchantSchema(currency),
    tax: taxSchema,
    promotions: promotionsSchema,
    shipping: shippingSchema(currency).prefault({ options: [] }),
    discounts: discountsSchema(currency).prefault([]),
  });
}

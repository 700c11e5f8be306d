import { MERCHANT_METHODS, type MerchantBackend } from '../merchant/backend.ts';
import { Merchant } from '../merchant/merchant.ts';
import { OwnMerchant } from '../merchant/own/own-merchant.ts';
import type { Services } from '../services.ts';
import { STOREFRONT_METHODS, type StorefrontBackend } from '../storefront/backend.ts';
import { chooseBackend } from '../storefront/factory.ts';
import { OwnStorefront, type StorefrontServices } from '../storefront/own-storefront.ts';
import { Storefront } from '../storefront/storefront.ts';
import type { Setup } from './assemble.ts';

/** What the shopping and merchant tools work on. */
export async function assembleBackends(
  services: StorefrontServices,
  { environment, allowLoopback }: Pick<Setup, 'environment' | 'allowLoopback'>,
): Promise<Pick<Services, 'storefront' | 'merchant'>> {
  const { currency, storefront, merchant } = services.shop;
  const forBuyers = await chooseBackend<StorefrontBackend>({
    name: 'storefront',
    file: storefront.backend,
    builtIn: new OwnStorefront(services),
    required: STOREFRONT_METHODS,
    currency,
  });
  const forOperators = await chooseBackend<MerchantBackend>({
    name: 'merchant',
    file: merchant.backend,
    builtIn: new OwnMerchant(services),
    required: MERCHANT_METHODS,
    currency,
  });
  const customerSecret = environment.EVERTILL_CUSTOMER_SECRET;
  return {
    storefront: new Storefront(services, { backend: forBuyers, customerSecret, allowLoopback }),
    merchant: new Merchant(forOperators, currency, merchant.guardrails),
  };
}

import type { Services } from '../services.ts';
import { OwnStorefront, type StorefrontServices } from '../storefront/own-storefront.ts';
import { Storefront } from '../storefront/storefront.ts';
import type { Setup } from './assemble.ts';

/** What the shopping and merchant tools work on. */
export function assembleBackends(
  services: StorefrontServices,
  { environment, allowLoopback }: Pick<Setup, 'environment' | 'allowLoopback'>,
): Pick<Services, 'storefront'> {
  const customerSecret = environment.EVERTILL_CUSTOMER_SECRET;
  return {
    storefront: new Storefront(services, {
      backend: new OwnStorefront(services),
      customerSecret,
      allowLoopback,
    }),
  };
}

import type { Shop } from '../../src/config/shop.ts';
import { DISCOUNT_EXTENSION } from './discounts.ts';
import { INTERVENTIONS } from './payment.ts';
import { LATEST, VERSIONS } from './versions.ts';

/** Public, so it names no merchant id and no agent. */
export function discoveryOf({ publicUrl, currency }: Shop): object {
  return {
    protocol: { name: 'acp', version: LATEST.name, supported_versions: VERSIONS.map(({ name }) => name) },
    api_base_url: publicUrl,
    transports: ['rest', 'mcp'],
    capabilities: {
      services: ['checkout', 'orders', 'carts'],
      extensions: [{ name: DISCOUNT_EXTENSION.name }],
      intervention_types: INTERVENTIONS,
      supported_currencies: [currency.toLowerCase()],
    },
  };
}

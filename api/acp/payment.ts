import type { Context } from 'koa';
import type { Checkout } from '../../src/checkout/checkout.ts';
import type { Challenge } from '../../src/payments/provider.ts';
import type { Services } from '../../src/services.ts';
import { DISCOUNT_EXTENSION } from './discounts.ts';
import { extrasOf } from './extras.ts';
import type { Version } from './versions.ts';

export type Seller = Pick<Services, 'shop' | 'provider'>;

export type Client = Pick<Context, 'get' | 'ip'>;

export const INTERVENTIONS = ['3ds'];

const CARD_NETWORKS = ['amex', 'discover', 'mastercard', 'visa'];
const SANDBOX_ACQUIRER = { bin: '000000', country: 'US', merchantId: 'sandbox' };
const MAX_MERCHANT_NAME = 40;

// The schema requires one of three, whatever the card.
const DIRECTORY_SERVERS = { amex: 'american_express', mastercard: 'mastercard', visa: 'visa', other: 'visa' };

/** The session's fields that say how it can be paid. */
export function paymentOfferOf({ request }: Checkout, seller: Seller, { paymentOffer }: Version): object {
  // The older schemas' only provider name. The sandbox takes tokens in the same way.
  const provider = { provider: 'stripe' };
  const merchant = { ...provider, merchant_id: seller.shop.payments.merchantId };
  const methods = { supported_payment_methods: [{ type: 'card', supported_card_networks: CARD_NETWORKS }] };
  switch (paymentOffer) {
    case 'methods':
      return { payment_provider: { ...provider, supported_payment_methods: ['card'] } };
    case 'networks':
      return { payment_provider: { ...provider, ...methods } };
    case 'merchant':
      return {
        payment_provider: { ...merchant, ...methods },
        authentication_provider: { ...merchant, supported_authentication_methods: ['3ds'] },
      };
    case 'handlers': {
      const { interventions = INTERVENTIONS } = extrasOf(request);
      const supported = INTERVENTIONS.filter((each) => interventions.includes(each));
      return {
        capabilities: {
          payment: { handlers: [cardHandlerOf(seller)] },
          interventions: { supported, required: [], enforcement: 'conditional' },
          extensions: [DISCOUNT_EXTENSION],
        },
      };
    }
  }
}

function cardHandlerOf({ shop, provider }: Seller): object {
  const schemas = 'https://acp.dev/schemas/handlers/tokenized.card';
  return {
    id: provider.id,
    name: 'dev.acp.tokenized.card',
    version: '2026-01-22',
    spec: 'https://acp.dev/handlers/tokenized.card',
    requires_delegate_payment: true,
    requires_pci_compliance: false,
    psp: provider.id,
    config_schema: `${schemas}/config.json`,
    instrument_schemas: [`${schemas}/instrument.json`],
    config: {
      merchant_id: shop.payments.merchantId,
      psp: provider.id,
      accepted_brands: CARD_NETWORKS,
      supports_3ds: true,
    },
  };
}

export function authenticationMetadataOf(
  { network }: Challenge,
  { shop }: Seller,
  { threeDs }: Version,
  client: Client,
): object | undefined {
  if (!threeDs) return undefined;
  const acquirer = shop.payments.acquirer ?? SANDBOX_ACQUIRER;
  return {
    channel: threeDs.describesBrowser ? { type: 'browser', browser: browserOf(client) } : undefined,
    acquirer_details: {
      acquirer_bin: acquirer.bin,
      acquirer_country: acquirer.country,
      acquirer_merchant_id: acquirer.merchantId,
      merchant_name: [...shop.name].slice(0, MAX_MERCHANT_NAME).join(''),
    },
    directory_server: DIRECTORY_SERVERS[network],
  };
}

/** ACP asks for the buyer's browser, which a seller never sees. This is the client that called. */
function browserOf(client: Client): object {
  return {
    accept_header: client.get('Accept') || '*/*',
    ip_address: client.ip,
    javascript_enabled: false,
    language: /^[\w-]{2,35}/.exec(client.get('Accept-Language'))?.[0] ?? 'en',
    user_agent: client.get('User-Agent') || 'unknown',
  };
}

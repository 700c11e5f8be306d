import type { Shop } from '../../src/config/shop.ts';
import type { Version } from './versions.ts';

export const HANDLER_PATH = '/ucp/payment-handler';

/** The shop's one payment handler: `payment.handlers` at first, and later `ucp.payment_handlers`. */
export function handlersOf(shop: Shop, version: Version): object {
  const name = shop.ucp.paymentHandler ?? nameUnder(shop);
  const spec = shop.publicUrl + HANDLER_PATH;
  const { provider: id, merchantId } = shop.payments;
  const handler = { id, version: version.name, spec, config: { merchant_id: merchantId } };
  if (version.registries) return { [name]: [handler] };
  const card = `https://ucp.dev/${version.name}/schemas/shopping/types/card_payment_instrument.json`;
  return [{ ...handler, name, config_schema: `${spec}/config.json`, instrument_schemas: [card] }];
}

/** A name belongs to the domain that it reverses. An IP address has no such name. */
function nameUnder({ publicUrl, payments }: Shop): string {
  const labels = new URL(publicUrl).hostname.replaceAll('-', '_').split('.').reverse();
  const isDomain = labels.every((label) => /^[a-z]\w*$/.test(label));
  return [...(isDomain ? labels : ['localhost']), payments.provider].join('.');
}

export const HANDLER_CONFIG_SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  required: ['merchant_id'],
  properties: { merchant_id: { type: 'string', description: 'The merchant that a token must be made for.' } },
};

export function handlerSpecOf({ name, payments: { provider } }: Shop): string {
  return `# Paying ${name}

1. Get a single-use token from the payment provider (${provider}), for the handler's \`config.merchant_id\` and the
   checkout's id, currency and total.
2. Complete the checkout with an instrument whose \`handler_id\` is \`${provider}\` and whose \`credential\` is
   \`{ "type": "token", "token": "..." }\`. Card numbers are refused.
3. If the answer is \`requires_escalation\`, send the buyer to \`continue_url\`, then read the checkout again.
`;
}

import { HttpError } from '../../src/http/http-error.ts';
import type { Version } from './versions.ts';

// Unknown fields are ignored. These are not, since the session would lack something that the caller sent.

/** A field that this version does not read, and what it reads in its place. */
type Rename = [sent: string, wanted: string];

export function refuseForeignFields(body: unknown, version: Version): void {
  const has = (path: string): boolean => {
    const value = path
      .split('.')
      .reduce((parent, key) => (parent as Record<string, unknown> | null)?.[key], body);
    return value !== undefined && value !== null;
  };
  const refuse = (path: string, message: string): never => {
    throw new HttpError(400, 'invalid', `ACP ${version.name} ${message}.`, { param: `$.${path}` });
  };
  const shown = (path: string): string => path.replace('.0.', '[0].');

  for (const [sent, wanted] of renamesIn(version)) {
    if (has(sent) && !has(wanted)) refuse(shown(wanted), `wants $.${shown(wanted)}, not $.${shown(sent)}`);
  }
  for (const name of version.hasDiscounts ? [] : ['discounts', 'coupons']) {
    if (has(name)) refuse(name, 'has no discount codes: send a later API-Version');
  }
  if (!version.threeDs && has('authentication_result')) {
    refuse('authentication_result', 'has no 3D Secure results: send a later API-Version');
  }
  if (has('fulfillment_groups.0')) {
    const message = `This shop sends an order to one place. Use $.${version.addressField} instead.`;
    throw new HttpError(400, 'unsupported', message, { param: '$.fulfillment_groups' });
  }
}

function renamesIn({ itemsField, addressField, selection, paymentOffer }: Version): Rename[] {
  const renames: Rename[] = [[itemsField === 'items' ? 'line_items' : 'items', itemsField]];

  const address = 'fulfillment_details.address';
  if (addressField === 'fulfillment_address') renames.push(['fulfillment_details', addressField]);
  else renames.push(['fulfillment_address', address], ['fulfillment_details.line_one', address]);

  const selected = 'selected_fulfillment_options';
  const [nested, flat] = [`${selected}.0.shipping`, `${selected}.0.option_id`];
  if (selection === 'id') renames.push([selected, 'fulfillment_option_id']);
  else
    renames.push(['fulfillment_option_id', selected], selection === 'flat' ? [nested, flat] : [flat, nested]);

  const [token, instrument] = ['payment_data.token', 'payment_data.instrument'];
  renames.push(paymentOffer === 'handlers' ? [token, `${instrument}.credential.token`] : [instrument, token]);
  return renames;
}

import { setbackText } from '../../src/checkout/setback-text.ts';
import { type Checkout, emailOf, isFinished } from '../../src/checkout/checkout.ts';
import { formatMoney } from '../../src/money/currency.ts';
import type { Problem, Quote, RejectedCode, Subject } from '../../src/pricing/quote.ts';
import { FULFILLMENT, has, type Terms } from './capabilities.ts';
import { choiceIn, METHOD_PATH } from './fulfillment.ts';
import { ADDRESS_FIELDS } from './people.ts';

export interface Message {
  type: 'error' | 'warning' | 'info';
  code: string;
  content: string;
  path?: string;
  severity?: 'recoverable' | 'requires_buyer_input' | 'unrecoverable';
}

const REJECTIONS: Record<RejectedCode['reason'], string> = {
  unknown: 'discount_code_invalid',
  not_started: 'discount_code_invalid',
  expired: 'discount_code_expired',
  used_up: 'discount_code_expired',
  minimum_not_met: 'discount_code_user_ineligible',
};

export function errorMessage(
  code: string,
  content: string,
  path?: string,
  severity: Message['severity'] = 'recoverable',
): Message {
  return { type: 'error', code, path, content, severity };
}

export function info(code: string, content: string, path?: string): Message {
  return { type: 'info', code, path, content };
}

export function checkoutMessages(checkout: Checkout, terms: Terms): Message[] {
  const { status, quote, setback, request } = checkout;
  if (status === 'expired') return [info('expired', 'This checkout has expired.')];
  if (isFinished(status)) return [];

  const messages = quote.problems.map((problem) => problemMessage(problem, checkout, terms));
  if (setback) {
    const [code, path] =
      setback.kind === 'declined' ? ['payment_failed', '$.payment'] : [setback.kind, '$.totals'];
    messages.push(errorMessage(code, setbackText(setback, quote), path));
  }
  if (status === 'challenged') {
    const content = "The buyer's bank asks for 3D Secure. Send the buyer to continue_url.";
    messages.push(errorMessage('requires_3ds', content, '$.payment', 'requires_buyer_input'));
  }
  if (status === 'paying') {
    messages.push(
      info('payment_in_progress', 'The payment is in progress. Read this checkout again shortly.'),
    );
  }
  if (status === 'ready' && !emailOf(request)) {
    messages.push(
      info('missing', 'Without an email address the buyer gets no confirmation.', '$.buyer.email'),
    );
  }
  return [...messages, ...priceMessages(quote)];
}

/** What a cart and a checkout both say about their prices. */
export function priceMessages({ rejectedCodes, totals, currency }: Quote): Message[] {
  const messages = rejectedCodes.map(({ reason, index, text }): Message => {
    return { type: 'warning', code: REJECTIONS[reason], path: `$.discounts.codes[${index}]`, content: text };
  });
  if (totals.includedTax > 0) {
    messages.push(
      info('tax_included', `Prices include ${formatMoney(totals.includedTax, currency)} of tax.`),
    );
  }
  return messages;
}

export function problemMessage(
  { code, subject, text }: Problem,
  { request }: Pick<Checkout, 'request'>,
  terms: Terms,
): Message {
  if (subject.field !== 'address' && subject.field !== 'fulfillmentOption') {
    return errorMessage(code, text, pathOf(subject));
  }
  // Without the extension the agent has no way to give an address. The buyer has, at continue_url.
  if (!has(terms, FULFILLMENT)) return errorMessage(code, text, undefined, 'requires_buyer_input');
  if (subject.field !== 'address') {
    return errorMessage(code, text, `${METHOD_PATH}.groups[0].selected_option_id`);
  }
  const { type, destinations, selected } = choiceIn(request);
  if (selected === undefined) {
    return type === 'pickup' || destinations.length > 0
      ? errorMessage('missing', 'Select one of the destinations.', `${METHOD_PATH}.selected_destination_id`)
      : errorMessage(code, text, `${METHOD_PATH}.destinations`);
  }
  const path = `${METHOD_PATH}.destinations[${selected}]${partOf(subject)}`;
  return errorMessage(code === 'not_served' ? 'address_undeliverable' : code, text, path);
}

function pathOf(subject: Subject): string {
  if (subject.field === 'line') return `$.line_items[${subject.index}]`;
  if (subject.field === 'billingAddress') return `$.payment.instruments[0].billing_address${partOf(subject)}`;
  return subject.field === 'email' ? '$.buyer.email' : '$.line_items';
}

function partOf({ part }: { part?: keyof typeof ADDRESS_FIELDS }): string {
  return part ? `.${ADDRESS_FIELDS[part]}` : '';
}

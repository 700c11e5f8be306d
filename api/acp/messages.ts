import { type Address, type Checkout, isFinished } from '../../src/checkout/checkout.ts';
import { setbackText } from '../../src/checkout/setback-text.ts';
import { formatMoney } from '../../src/money/currency.ts';
import type { Quote, Subject } from '../../src/pricing/quote.ts';
import { REJECTION_CODES } from './discounts.ts';
import { selectionField } from './requests.ts';
import type { Version } from './versions.ts';

interface Message {
  type: 'error' | 'warning' | 'info';
  code?: string;
  param?: string;
  content: string;
  resolution?: 'recoverable' | 'requires_buyer_input' | 'requires_buyer_review';
}

const ADDRESS_FIELDS: Record<keyof Address, string> = {
  name: 'name',
  company: 'company',
  lineOne: 'line_one',
  lineTwo: 'line_two',
  city: 'city',
  region: 'state',
  postalCode: 'postal_code',
  country: 'country',
};

export function sessionMessagesOf(checkout: Checkout, version: Version): object[] {
  const { status, quote } = checkout;
  if (status === 'expired') return written([info('This checkout has expired.')], version);
  if (isFinished(status)) return [];
  return [...quoteMessagesOf(quote, version), ...written(aboutPayment(checkout, version), version)];
}

export function quoteMessagesOf(quote: Quote, version: Version): object[] {
  const messages = quote.problems.map(({ code, subject, text }): Message => ({
    type: 'error',
    code: code === 'not_served' ? version.notServedCode : code,
    param: pathOf(subject, version),
    content: text,
    resolution: subject.field === 'fulfillmentOption' ? 'recoverable' : 'requires_buyer_input',
  }));
  for (const { reason, index, text } of quote.rejectedCodes) {
    const param = `$.discounts.codes[${index}]`;
    messages.push(
      version.hasDiscounts
        ? { type: 'warning', code: REJECTION_CODES[reason], param, content: text }
        : info(text),
    );
  }
  if (quote.totals.includedTax > 0) {
    messages.push(info(`Prices include ${formatMoney(quote.totals.includedTax, quote.currency)} of tax.`));
  }
  return written(messages, version);
}

function aboutPayment({ status, quote, setback, challenge }: Checkout, { threeDs }: Version): Message[] {
  const messages: Message[] = [];
  const add = (code: string, param: string, content: string, resolution: Message['resolution']): void =>
    void messages.push({ type: 'error', code, param, content, resolution });

  if (setback?.kind === 'declined')
    add('payment_declined', '$.payment_data', setbackText(setback, quote), 'requires_buyer_input');
  if (setback?.kind === 'total_changed')
    add('invalid', '$.totals', setbackText(setback, quote), 'requires_buyer_review');
  if (status === 'challenged') {
    const first = threeDs ? 'Complete again with authentication_result' : 'Complete with another card';
    const page = challenge?.url ? `, or send the buyer to ${challenge.url}` : '.';
    const param = threeDs ? '$.authentication_result' : '$.payment_data';
    add('requires_3ds', param, `The card needs 3D Secure. ${first}${page}`, 'requires_buyer_review');
  }
  if (status === 'paying')
    messages.push(info('The payment is in progress. Read this session again shortly.'));
  return messages;
}

function pathOf(subject: Subject, version: Version): string {
  const partOf = (part?: keyof Address): string => (part ? `.${ADDRESS_FIELDS[part]}` : '');
  switch (subject.field) {
    case 'line':
      return `$.line_items[${subject.index}]`;
    case 'items':
      return '$.line_items';
    case 'address': {
      const isNested = version.addressField === 'fulfillment_details';
      return `$.${version.addressField}${isNested ? '.address' : ''}${partOf(subject.part)}`;
    }
    case 'billingAddress':
      return `$.payment_data.billing_address${partOf(subject.part)}`;
    case 'fulfillmentOption':
      return `$.${selectionField(version)}`;
    case 'email':
      return '$.buyer.email';
  }
}

function info(content: string): Message {
  return { type: 'info', content };
}

function written(messages: Message[], { hasResolutions }: Version): object[] {
  return messages.map(({ resolution, ...message }) => ({
    ...message,
    content_type: 'plain',
    resolution: hasResolutions ? resolution : undefined,
  }));
}

import { type Address, type Checkout, isFinished } from '../../src/checkout/checkout.ts';
import { setbackText } from '../../src/checkout/setback-text.ts';
import { formatMoney } from '../../src/money/currency.ts';
import type { Subject } from '../../src/pricing/quote.ts';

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

export function messagesOf({ status, quote, setback, challenge }: Checkout): object[] {
  if (status === 'expired') return [info('This checkout has expired.')];
  if (isFinished(status)) return [];

  const messages = quote.problems.map(({ code, subject, text }) =>
    error(code === 'not_served' ? 'invalid' : code, pathOf(subject), text),
  );
  if (setback?.kind === 'declined')
    messages.push(error('payment_declined', '$.payment_data', setbackText(setback, quote)));
  if (setback?.kind === 'total_changed')
    messages.push(error('invalid', '$.totals', setbackText(setback, quote)));
  if (status === 'challenged') {
    const page = challenge?.url ? `, or send the buyer to ${challenge.url}` : '.';
    const text = `The card needs 3D Secure. Complete again with authentication_result${page}`;
    messages.push(error('requires_3ds', '$.authentication_result', text));
  }
  if (status === 'paying')
    messages.push(info('The payment is in progress. Read this session again shortly.'));
  if (quote.totals.includedTax > 0) {
    messages.push(info(`Prices include ${formatMoney(quote.totals.includedTax, quote.currency)} of tax.`));
  }
  return messages;
}

function pathOf(subject: Subject): string {
  const partOf = (part?: keyof Address): string => (part ? `.${ADDRESS_FIELDS[part]}` : '');
  switch (subject.field) {
    case 'line':
      return `$.line_items[${subject.index}]`;
    case 'items':
      return '$.line_items';
    case 'address':
      return `$.fulfillment_details.address${partOf(subject.part)}`;
    case 'billingAddress':
      return `$.payment_data.billing_address${partOf(subject.part)}`;
    case 'fulfillmentOption':
      return '$.selected_fulfillment_options';
    case 'email':
      return '$.buyer.email';
  }
}

function error(code: string, param: string, content: string): object {
  return { type: 'error', code, param, content_type: 'plain', content };
}

function info(content: string): object {
  return { type: 'info', content_type: 'plain', content };
}

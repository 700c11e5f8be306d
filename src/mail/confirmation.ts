import { destinationOf, includedTaxNote, priceTag, receiptRows } from '../checkout/receipt.ts';
import { html } from '../http/html.ts';
import type { Order } from '../orders/order.ts';
import type { Message } from './mailer.ts';

/** The order confirmation, as plain text and as HTML that loads nothing. */
export function confirmationOf(shopName: string, { id, checkout }: Order): Omit<Message, 'id' | 'to'> {
  const { request, quote, order } = checkout;
  const money = (amount: number): string => priceTag(amount, quote.currency);
  const goods = quote.lines.map((line) => ({
    label: `${line.quantity} × ${line.title}`,
    amount: line.subtotal,
  }));
  const rows = [...goods, ...receiptRows(quote)];
  const total = money(quote.totals.total);
  const taxNote = includedTaxNote(quote);
  const destination = destinationOf(request, quote);

  const paragraphs = [
    [`Thank you for your order from ${shopName}.`],
    rows.map(({ label, amount }) => `${label}: ${money(amount)}`),
    [`Total: ${total}`, ...(taxNote ? [taxNote] : [])],
    ...(destination ? [[`${destination.label}:`, ...destination.lines]] : []),
    [`Follow order ${id} here:`, order.permalinkUrl],
  ];
  const page = html`<!doctype html>
    <html lang="en">
      <body
        style="font: 16px/1.5 system-ui, sans-serif; max-width: 480px; margin: 24px auto; padding: 0 16px"
      >
        <h1 style="font-size: 22px">Thank you for your order from ${shopName}</h1>
        <table width="100%" cellpadding="4">
          ${rows.map(
            ({ label, amount }) =>
              html`<tr>
                <td>${label}</td>
                <td align="right">${money(amount)}</td>
              </tr>`,
          )}
          <tr>
            <th align="left">Total</th>
            <th align="right">${total}</th>
          </tr>
        </table>
        ${taxNote && html`<p>${taxNote}</p>`}
        ${destination && html`<p><strong>${destination.label}</strong>${destination.lines.map((line) => html`<br />${line}`)}</p>`}
        <p><a href="${order.permalinkUrl}">Follow your order</a><br />${id}</p>
      </body>
    </html>`;
  return {
    subject: `Your order from ${shopName} is confirmed`,
    text: `${paragraphs.map((lines) => lines.join('\n')).join('\n\n')}\n`,
    html: page.text,
    headers: { 'Auto-Submitted': 'auto-generated' },
  };
}

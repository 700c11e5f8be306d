import { destinationOf, includedTaxNote, priceTag, receiptRows } from '../checkout/receipt.ts';
import { html } from '../http/html.ts';
import type { Order } from '../orders/order.ts';
import type { BuyerMessage } from '../post-purchase/message.ts';
import type { Message } from './mailer.ts';

/** The message for a new order with its receipt, as plain text and as HTML that loads nothing. */
export function confirmationOf(
  message: BuyerMessage,
  { id, checkout }: Order,
): Pick<Message, 'text' | 'html'> {
  const { language, subject, opening, signature } = message;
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
    ...opening.map((paragraph) => [paragraph]),
    rows.map(({ label, amount }) => `${label}: ${money(amount)}`),
    [`Total: ${total}`, ...(taxNote ? [taxNote] : [])],
    ...(destination ? [[`${destination.label}:`, ...destination.lines]] : []),
    [signature],
  ];
  const page = html`<!doctype html>
    <html lang="${language}">
      <body
        style="font: 16px/1.5 system-ui, sans-serif; max-width: 480px; margin: 24px auto; padding: 0 16px"
      >
        <h1 style="font-size: 22px">${subject}</h1>
        ${opening.map((paragraph) => html`<p style="overflow-wrap: anywhere">${paragraph}</p>`)}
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
        <p style="white-space: pre-line">${signature}</p>
      </body>
    </html>`;
  return {
    text: `${paragraphs.map((lines) => lines.join('\n')).join('\n\n')}\n`,
    html: page.text,
  };
}

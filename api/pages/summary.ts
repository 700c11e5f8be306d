import { includedTaxNote, priceTag, receiptRows } from '../../src/checkout/receipt.ts';
import { html, type Html } from '../../src/http/html.ts';
import type { Line, Quote } from '../../src/pricing/quote.ts';
import { card } from './page.ts';

export interface SummaryParts {
  totalLabel?: string;
  /** Shown under a line that cannot be bought. */
  remedy?: (line: Line) => Html | false;
  below?: Html | false;
}

/** The goods and what they come to, as the cart, the checkout and the order all show them. */
export function summary(quote: Quote, { totalLabel = 'Total', remedy, below }: SummaryParts = {}): Html {
  const money = (amount: number): string => priceTag(amount, quote.currency);
  const lines = quote.lines.map((line, index) => {
    const problem = quote.problems.find(({ subject }) => subject.field === 'line' && subject.index === index);
    return html`<li>
      <div class="row">
        <span>${line.title}<span class="soft">${line.quantity} × ${money(line.unitPrice)}</span></span>
        <span>${money(line.subtotal)}</span>
      </div>
      ${
        problem &&
        html`<p class="fault">${problem.text}</p>
          ${remedy?.(line)}`
      }
    </li>`;
  });
  const taxNote = includedTaxNote(quote);
  return card(
    'Summary',
    html`<ul class="stack tight">
        ${lines}
      </ul>
      <dl class="sums">
        ${receiptRows(quote).map(
          ({ label, amount }) =>
            html`<div class="row">
              <dt>${label}</dt>
              <dd>${money(amount)}</dd>
            </div>`,
        )}
        <div class="row total">
          <dt>${totalLabel}</dt>
          <dd>${money(quote.totals.total)}</dd>
        </div>
      </dl>
      ${taxNote && html`<p class="soft">${taxNote}</p>`} ${below}`,
  );
}

/** What is wrong with the goods as a whole, if anything. */
export function itemsProblem({ problems }: Quote): string | undefined {
  return problems.find(({ subject }) => subject.field === 'items')?.text;
}

export function lines(texts: string[]): Html {
  return html`<p>${texts.map((text, index) => html`${index > 0 && html`<br />`}${text}`)}</p>`;
}

/** The server does not know the buyer's time zone, so days are UTC's. */
export function days(from: number, to = from): string {
  return new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeZone: 'UTC' }).formatRange(from, to);
}

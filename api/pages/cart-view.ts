import type { Cart } from '../../src/carts/cart.ts';
import { html } from '../../src/http/html.ts';
import type { Page } from './page.ts';
import { itemsProblem, summary } from './summary.ts';

export function cartPage({ quote, continueUrl }: Cart, alert = itemsProblem(quote)): Page {
  const below =
    quote.lines.length > 0 &&
    html`<form class="ruled stack tight" method="post" action="${continueUrl}">
      <button class="primary">Check out</button>
      <p class="soft">You see the final total, with delivery and tax, before you pay.</p>
    </form>`;
  return {
    title: quote.lines.length > 0 ? 'Your cart' : 'Your cart is empty',
    alert,
    content: html`<div class="narrow">${summary(quote, { totalLabel: 'Estimated total', below })}</div>`,
  };
}

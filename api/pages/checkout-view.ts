import { type Checkout, emailOf } from '../../src/checkout/checkout.ts';
import { destinationOf, priceTag } from '../../src/checkout/receipt.ts';
import { setbackText } from '../../src/checkout/setback-text.ts';
import { html, type Html } from '../../src/http/html.ts';
import type { Line } from '../../src/pricing/quote.ts';
import type { Services } from '../../src/services.ts';
import { SCRIPT_PATH } from './assets.ts';
import { type Details, detailsForm, detailsOf, needsDetails } from './details-form.ts';
import { card, columns, type Page } from './page.ts';
import { days, itemsProblem, lines, summary } from './summary.ts';

type Seller = Pick<Services, 'shop' | 'provider'>;

/** An open checkout. With `editing`, the form of the buyer's details is open even if they are complete. */
export function checkoutPage(seller: Seller, checkout: Checkout, editing?: Details): Page {
  const { status, quote, setback } = checkout;
  if (status === 'paying' || status === 'challenged') return waitingPage(seller, checkout);

  const details = editing ?? (needsDetails(checkout) ? detailsOf(checkout) : undefined);
  const remedy = (line: Line): Html | false =>
    quote.lines.some(({ productId }) => productId !== line.productId) &&
    html`<form method="post" action="${checkout.continueUrl}/items">
      <button class="plain" name="remove" value="${line.productId}">Remove ${line.title}</button>
    </form>`;
  const totalLabel = status === 'ready' ? 'Total' : 'Total so far';
  return {
    title: 'Review and pay',
    alert: setback ? setbackText(setback, quote) : itemsProblem(quote),
    content: columns(summary(quote, { totalLabel, remedy, below: !details && codes(checkout) }), [
      details ? card('Your details', detailsForm(checkout, details)) : savedDetails(checkout, true),
      // Choosing reloads the page, which would lose what is typed. Pickup spares the typing.
      (!details || quote.options.some(({ type }) => type === 'pickup')) && delivery(checkout),
      !details && status === 'ready' && payment(seller, checkout),
    ]),
  };
}

function waitingPage(seller: Seller, checkout: Checkout): Page {
  const { status, challenge, quote, continueUrl } = checkout;
  const step = challenge?.url
    ? html`<p>Your bank wants to check that it is you. Nothing is charged until it has.</p>
        <a class="button primary" href="${challenge.url}">Continue to your bank</a>`
    : html`<p>Your bank wants to check that it is you. Go back to your assistant to finish.</p>`;
  const isPaying = status === 'paying';
  const progress = html`<div class="stack">
      ${isPaying ? html`<p>We are waiting for the payment provider. There is no need to pay again.</p>` : step}
      <p class="row">
        <a href="${continueUrl}">Check again</a>
        ${!isPaying && canPayHere(seller) && html`<a href="${payUrl(checkout)}">Use another card</a>`}
      </p>
    </div>
    <script
      src="${seller.shop.publicUrl + SCRIPT_PATH}"
      data-url="${continueUrl}/status"
      data-status="${status}"
    ></script>`;
  return {
    title: isPaying ? 'Your payment is on its way' : 'Confirm with your bank',
    content: columns(summary(quote), [card('Payment', progress), savedDetails(checkout, false)]),
  };
}

export function savedDetails({ request, quote, continueUrl }: Checkout, canChange: boolean): Html {
  const destination = destinationOf(request, quote);
  return card(
    'Your details',
    html`<div class="stack tight">
      <p>${emailOf(request)}</p>
      ${destination && html`<div><span class="soft">${destination.label}</span>${lines(destination.lines)}</div>`}
      ${canChange && html`<p><a href="${continueUrl}/details">Change details</a></p>`}
    </div>`,
  );
}

/** Each option is a button, so that the page never shows a choice that its total does not include. */
function delivery({ quote, continueUrl }: Checkout): Html | false {
  const choices = quote.options
    .filter(({ type }) => type !== 'digital')
    .map(({ id, title, description, price, earliestAt, latestAt }) => {
      const notes = [description, earliestAt && days(earliestAt, latestAt)].flatMap((note) => note || []);
      return html`<button
        class="choice row"
        name="option"
        value="${id}"
        aria-pressed="${String(id === quote.selectedOptionId)}"
      >
        <span>${title}${notes.map((note) => html`<span class="soft">${note}</span>`)}</span>
        <span>${price === 0 ? 'Free' : priceTag(price, quote.currency)}</span>
      </button>`;
    });
  const form = html`<form class="stack tight" method="post" action="${continueUrl}/delivery">
    ${choices}
  </form>`;
  return choices.length > 0 && card(quote.selectedOptionId ? 'Delivery' : 'Choose a delivery', form);
}

function codes({ quote, continueUrl }: Checkout): Html {
  const rejection = quote.rejectedCodes.map(({ text }) => text).join(' ');
  return html`<div class="ruled stack tight">
    <form class="entry" method="post" action="${continueUrl}/codes">
      <div>
        <label for="code">Discount code</label>
        <input
          id="code"
          name="add"
          maxlength="256"
          autocomplete="off"
          required
          aria-describedby="code-fault"
        />
      </div>
      <button>Apply</button>
    </form>
    <p class="fault" id="code-fault">${rejection}</p>
    ${quote.discounts.map(
      ({ code }) =>
        html`<form method="post" action="${continueUrl}/codes">
          <button class="plain" name="remove" value="${code}">Remove ${code}</button>
        </form>`,
    )}
  </div>`;
}

function payment(seller: Seller, checkout: Checkout): Html {
  const total = priceTag(checkout.quote.totals.total, checkout.quote.currency);
  return card(
    'Payment',
    canPayHere(seller)
      ? html`<div class="stack tight">
          <a class="button primary" href="${payUrl(checkout)}">Pay ${total} by card</a>
          <p class="soft">
            You enter your card on the payment provider's page. The shop never sees its number.
          </p>
        </div>`
      : html`<p>
          Everything is ready. This shop takes payment from your assistant's wallet, so go back to your
          assistant to pay ${total}.
        </p>`,
  );
}

function canPayHere({ provider }: Seller): boolean {
  return provider.openCardPage !== undefined;
}

function payUrl({ continueUrl, quote }: Checkout): string {
  return `${continueUrl}/pay?total=${quote.totals.total}`;
}

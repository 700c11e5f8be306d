import { iso31661 } from 'iso-3166';
import { z } from 'zod';
import { type Checkout, type CheckoutPatch, emailOf, nameOf } from '../../src/checkout/checkout.ts';
import { html, type Html } from '../../src/http/html.ts';
import { countryCode } from '../../src/pricing/places.ts';
import { selectedOption } from '../../src/pricing/quote.ts';

const MAX_LENGTH = 256;

const FIELDS = {
  email: { label: 'Email', autocomplete: 'email' },
  name: { label: 'Full name', autocomplete: 'name' },
  lineOne: { label: 'Street address', autocomplete: 'address-line1' },
  lineTwo: { label: 'Apartment or floor (optional)', autocomplete: 'address-line2' },
  city: { label: 'City', autocomplete: 'address-level2' },
  region: { label: 'State or region', autocomplete: 'address-level1' },
  postalCode: { label: 'Postal code', autocomplete: 'postal-code' },
  country: { label: 'Country', autocomplete: 'country' },
};

type Field = keyof typeof FIELDS;
type ByField = Partial<Record<Field, string>>;

const ALL_FIELDS = Object.keys(FIELDS) as Field[];
const REQUIRED: Field[] = ['email', 'name', 'lineOne', 'city', 'country'];

export interface Details {
  values: ByField;
  faults: ByField;
}

/** The address that the buyer may edit: where goods are sent, or else one that the shop has found fault with. */
function addressField({ quote }: Checkout): 'address' | 'billingAddress' | undefined {
  if (quote.lines.some((line) => !line.digital) && selectedOption(quote)?.type !== 'pickup') return 'address';
  return (['address', 'billingAddress'] as const).find((field) =>
    quote.problems.some(({ subject }) => subject.field === field),
  );
}

export function needsDetails({ request, quote }: Checkout): boolean {
  return (
    !emailOf(request) ||
    quote.problems.some(({ subject }) => subject.field === 'address' || subject.field === 'billingAddress')
  );
}

export function detailsOf(checkout: Checkout): Details {
  const { request, quote } = checkout;
  const field = addressField(checkout);
  const address = field && request[field];
  const name = address?.name ?? nameOf(request.recipient) ?? nameOf(request.buyer);
  const faults: ByField = {};
  for (const { code, subject, text } of quote.problems) {
    if (code === 'not_served') faults.country = text;
    else if ('part' in subject && subject.part && subject.part !== 'company') {
      faults[subject.part] =
        code === 'missing' ? text : 'We do not know this place. Check its spelling, or use its abbreviation.';
    }
  }
  const country = countryCode(address?.country ?? '');
  return { values: { ...address, name, country, email: emailOf(request) }, faults };
}

export function readDetails(
  checkout: Checkout,
  form: Record<string, string>,
): { patch: CheckoutPatch } | Details {
  const values: ByField = Object.fromEntries(
    ALL_FIELDS.map((name) => [name, form[name]?.trim() || undefined]),
  );
  const tooLong = ALL_FIELDS.filter((name) => (values[name]?.length ?? 0) > MAX_LENGTH);
  const faults: ByField = Object.fromEntries(
    tooLong.map((name) => [name, `Use at most ${MAX_LENGTH} characters.`]),
  );
  if (!z.email().safeParse(values.email).success)
    faults.email ??= 'Enter an email address, such as name@example.com.';
  if (Object.keys(faults).length > 0) return { values, faults };

  const { email, ...address } = values;
  const { request } = checkout;
  // ACP has no way to show a buyer without a name.
  const patch: CheckoutPatch = request.buyer
    ? { buyer: { ...request.buyer, email } }
    : { recipient: { ...request.recipient, email } };
  const field = addressField(checkout);
  if (field && 'lineOne' in form) patch[field] = { ...request[field], ...address };
  return { patch };
}

export function detailsForm(checkout: Checkout, details: Details): Html {
  const fields = addressField(checkout) ? ALL_FIELDS : (['email'] as const);
  return html`<form class="fields" method="post" action="${checkout.continueUrl}/details">
    ${fields.map((name) => control(name, details))}
    <button class="primary">Save and continue</button>
  </form>`;
}

function control(name: Field, { values, faults }: Details): Html {
  const { label, autocomplete } = FIELDS[name];
  const [value, fault] = [values[name], faults[name]];
  const common = html`id="${name}" name="${name}" autocomplete="${autocomplete}"
  ${REQUIRED.includes(name) && 'required'}
  ${fault && html`aria-invalid="true" aria-describedby="${name}-fault"`}`;
  return html`<div class="${(name === 'region' || name === 'postalCode') && 'half'}">
    <label for="${name}">${label}</label>
    ${
      name === 'country'
        ? html`<select ${common}>
            <option value="">Choose a country</option>
            ${countryOptions(value)}
          </select>`
        : html`<input
            ${common}
            type="${name === 'email' ? 'email' : 'text'}"
            maxlength="${MAX_LENGTH}"
            value="${value}"
          />`
    }
    ${fault && html`<p class="fault" id="${name}-fault">${fault}</p>`}
  </div>`;
}

function countryOptions(chosen: string | undefined): Html[] {
  const names = new Intl.DisplayNames('en', { type: 'region' });
  return iso31661
    .map(({ alpha2: code, name }) => ({ code, name: names.of(code) ?? name }))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'))
    .map(({ code, name }) => html`<option value="${code}" ${code === chosen && 'selected'}>${name}</option>`);
}

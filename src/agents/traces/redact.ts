const HIDDEN = '[redacted]';
const MAX_TEXT_LENGTH = 2000;
const MAX_ITEMS = 25;
const MAX_DEPTH = 8;

export const PRIVATE_FIELD =
  /email|phone|address|recipient|^buyer$|(first|last|full|buyer|customer)_?name|customer_?id|token$|secret|password|credential|authorization|card_?number|cvc|api_?key/i;

const PRIVATE_TEXT = new RegExp(
  [
    /[\w.+-]{1,64}@[\w-]+\.[\w.-]+/, // email addresses
    /(?<!\w)\+?\d(?:[ -]?\d){9,18}(?!\w)/, // card and phone numbers
    /\b(?:vt|spt|ak|sk|rk|whsec)[_-][\w-]{8,}|\bBearer \S+|\beyJ[\w.-]{20,}/, // tokens and keys
    /https?:\/\/\S+/, // a buyer's links are signed, and open their order
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** A copy that is safe to show and small enough to keep: no personal data, no token, no long list. */
export function redact(value: unknown, depth = 0): unknown {
  if (typeof value === 'string') return redactText(value);
  if (typeof value !== 'object' || value === null) return value;
  if (depth === MAX_DEPTH) return '…';
  if (Array.isArray(value)) {
    const kept = value.slice(0, MAX_ITEMS).map((item) => redact(item, depth + 1));
    return value.length > MAX_ITEMS ? [...kept, `and ${value.length - MAX_ITEMS} more`] : kept;
  }
  return Object.fromEntries(
    Object.entries(value).map(([name, child]) => [
      name,
      child !== undefined && PRIVATE_FIELD.test(name) ? HIDDEN : redact(child, depth + 1),
    ]),
  );
}

export function redactText(text: string): string {
  // Cut twice, so that the second cut leaves no half of something private.
  const safe = text.slice(0, 2 * MAX_TEXT_LENGTH).replace(PRIVATE_TEXT, HIDDEN);
  return safe.length > MAX_TEXT_LENGTH ? `${safe.slice(0, MAX_TEXT_LENGTH)}…` : safe;
}

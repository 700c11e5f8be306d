import { PRIVATE_FIELD, redactText } from '../agents/traces/redact.ts';

export const MAX_BODY_LENGTH = 32 * 1024;
const MAX_DEPTH = 16;
const HIDDEN = '[redacted]';

/** All that lies under these names is about a person, is in their words, or pays. */
const PRIVATE_PART =
  /^(destinations?|fulfillment_details|signals|risk_signals|context|browser|channel|affiliate_attribution|intent_trace|outcome_details|signature|location|text|query|(customer_)?session(_id)?)$|notes?$|postal|post_?code|gift|last_?(4|digits)/i;
/** Says what kind of thing a private part is, and nothing of whom. */
const KIND_FIELD = /^(type|country|address_country)$/;
/** Any other URL may be a buyer's signed link. */
const PUBLIC_URL_FIELD = /^(spec|schema|config_schema|instrument_schemas|profile|image_url|images)$/;
const SHOWN_HEADERS =
  /^(accept|api-version|content-type|idempotency-key|idempotent-replayed|request-id|retry-after|ucp-agent|user-agent|mcp-protocol-version|(x-)?a2a-\w+)$/;
const SECRET_HEADERS = /^(authorization|x-api-key|(request-)?signature(-input)?)$/;

interface Message {
  headers: Record<string, string>;
  body?: unknown;
}

/** One call by an agent and the shop's answer, with nothing in it that identifies a buyer or opens anything. */
export interface Exchange {
  id: string;
  at: number;
  checkoutId?: string;
  caller: string;
  method: string;
  path: string;
  status: number;
  latencyMs: number;
  request: Message;
  response: Message;
}

export interface RawMessage {
  headers: Record<string, unknown>;
  /** JSON, parsed or not. */
  body: unknown;
}

export function redactMessage({ headers, body }: RawMessage): Message {
  const shown: Message['headers'] = {};
  for (const [name, value] of Object.entries(headers)) {
    if (SHOWN_HEADERS.test(name)) shown[name] = String(value).slice(0, 512);
    else if (SECRET_HEADERS.test(name)) shown[name] = HIDDEN;
  }
  return { headers: shown, body: redactBody(body) };
}

function redactBody(body: unknown): unknown {
  if (body === '' || body === undefined || body === null) return undefined;
  let safe: unknown;
  try {
    safe = redactPart(typeof body === 'string' ? JSON.parse(body) : body, '', false, 0);
  } catch {
    return 'Not kept: it is not JSON';
  }
  return JSON.stringify(safe).length > MAX_BODY_LENGTH
    ? `Not kept: it is over ${MAX_BODY_LENGTH} characters`
    : safe;
}

/** Keeps the shape and hides the values, so that a reader sees which fields were sent. */
function redactPart(value: unknown, name: string, isPrivate: boolean, depth: number): unknown {
  if (value === null || value === undefined || typeof value === 'boolean') return value;
  if (typeof value !== 'object') {
    if (isPrivate && !KIND_FIELD.test(name)) return HIDDEN;
    if (typeof value !== 'string') return Math.abs(Number(value)) < 1e12 ? value : HIDDEN;
    // Inside a string, no field's name would protect what JSON holds.
    if (value.startsWith('{')) return '[JSON text]';
    return PUBLIC_URL_FIELD.test(name) && value.startsWith('http') ? value : redactText(value);
  }
  if (depth === MAX_DEPTH) return '…';
  if (Array.isArray(value)) return value.map((item) => redactPart(item, name, isPrivate, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([field, child]) => [
      field,
      redactPart(child, field, isPrivate || PRIVATE_FIELD.test(field) || PRIVATE_PART.test(field), depth + 1),
    ]),
  );
}

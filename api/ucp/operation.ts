import { z } from 'zod';
import type { Origin } from '../../src/checkout/checkout.ts';
import { validate } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { CheckoutRef, Idempotency } from '../checkouts.ts';
import type { Api } from '../context.ts';
import type { Visitor } from './admission.ts';
import { envelopeOf, has, intersect, ORDER, relevantTo, type Terms } from './capabilities.ts';
import { BusinessFailure } from './errors.ts';
import { withoutNulls } from './fields.ts';
import { errorMessage } from './messages.ts';
import { type Version, VERSIONS } from './versions.ts';

const MAX_KEY_LENGTH = 255;
/** UCP's own measure of 128 bits. */
const UNGUESSABLE_LENGTH = 22;

/** A request as any transport hands it over. */
export interface Request {
  id?: string;
  body: unknown;
  key?: string;
}

export interface Call<Input> {
  api: Api;
  visitor: Visitor;
  terms: Terms;
  input: Input;
  ref: CheckoutRef;
  origin: Origin;
  idempotency: Idempotency;
}

export interface Answer {
  body: object;
  /** Over REST. 200 unless stated. */
  status?: number;
  checkoutId?: string;
}

/** One thing that an agent can do, written once for REST, MCP and A2A. */
export interface Operation<Input = unknown> {
  /** Its name as an MCP tool. */
  name: string;
  description: string;
  capability: string;
  route: [method: 'get' | 'post' | 'put', path: string];
  /** The MCP argument that carries the body. */
  argument?: 'checkout' | 'cart' | 'catalog';
  writes?: boolean;
  schemaFor(version: Version): z.ZodType<Input>;
  run(call: Call<Input>): Promise<Answer>;
}

export function operation<Input>(
  definition: Omit<Operation<Input>, 'schemaFor'> & { schema?: (version: Version) => z.ZodType<Input> },
): Operation {
  const schemas = new Map<Version, z.ZodType<Input>>();
  const { schema = () => z.unknown() as z.ZodType<Input> } = definition;
  return {
    ...definition,
    schemaFor(version) {
      if (schemas.size === 0) for (const each of VERSIONS) schemas.set(each, schema(each));
      return schemas.get(version) as z.ZodType<Input>;
    },
  };
}

/** Negotiates, validates and runs. Throws an `HttpError` for the transport to write in its own way. */
export async function perform(
  api: Api,
  visitor: Visitor,
  wanted: Operation,
  request: Request,
): Promise<Answer> {
  const { version, profile, caller } = visitor;
  const capabilities = intersect(version, profile.capabilities);
  const terms = { version, capabilities: relevantTo(wanted.capability, capabilities) };
  try {
    if (!has(terms, wanted.capability)) {
      const message = `This needs ${wanted.capability}, which your profile and this shop do not share in UCP ${version.name}.`;
      throw new BusinessFailure(422, 'capabilities_incompatible', message);
    }
    const webhookUrl = has({ capabilities }, ORDER) ? profile.webhookUrl : undefined;
    return await wanted.run({
      api,
      visitor,
      terms,
      input: validate(wanted.schemaFor(version), withoutNulls(request.body)),
      ref: { id: request.id ?? '', caller },
      origin: { caller, protocol: 'ucp', version: version.name, webhookUrl },
      idempotency: {
        key: wanted.writes ? keyFor(visitor, request.key) : undefined,
        input: request.body ?? {},
      },
    });
  } catch (error) {
    if (!(error instanceof BusinessFailure && version.errorEnvelope)) throw error;
    const messages = [errorMessage(error.code, error.message, error.details.param, 'unrecoverable')];
    return { status: error.resultStatus, body: { ucp: envelopeOf(terms, 'error'), messages } };
  }
}

function keyFor(visitor: Visitor, key: string | undefined): string | undefined {
  if (key) return scoped(visitor, key, 'idempotency key');
  if (visitor.proof !== 'signature') return undefined;
  throw new HttpError(400, 'missing', 'A signed write needs an idempotency key, or it could be replayed.');
}

/** Anonymous callers share one identity, so a name that one of them could guess would open another's checkout. */
export function scoped({ proof, profileUrl }: Visitor, name: string, what: string): string {
  const least = proof === 'none' ? UNGUESSABLE_LENGTH : 1;
  if (name.length < least || name.length > MAX_KEY_LENGTH) {
    const message = `The ${what} must have ${least} to ${MAX_KEY_LENGTH} characters. Use a random UUID.`;
    throw new HttpError(400, 'invalid', message);
  }
  return proof === 'none' ? JSON.stringify([profileUrl, name]) : name;
}

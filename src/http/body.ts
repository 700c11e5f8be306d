import type { Context } from 'koa';
import getRawBody, { type RawBodyError } from 'raw-body';
import type { z } from 'zod';
import { HttpError } from './http-error.ts';

export const MAX_BODY_BYTES = 1024 * 1024;
export const MAX_NESTING = 32;
const MAX_DISCARDED_BYTES = 16 * MAX_BODY_BYTES;

const bodies = new WeakMap<object, Promise<Buffer>>();

/** The bytes as sent, for checking signatures. May be called more than once. */
export function readBytes(ctx: Pick<Context, 'req'>): Promise<Buffer> {
  const body =
    bodies.get(ctx.req) ??
    getRawBody(ctx.req, { limit: MAX_BODY_BYTES, length: ctx.req.headers['content-length'] }).catch(
      (error: RawBodyError) => {
        throw error.status === 413
          ? new HttpError(413, 'request_too_large', `The body is over ${MAX_BODY_BYTES} bytes.`, {
              param: '$',
            })
          : new HttpError(400, 'invalid_body', 'The body did not arrive whole.', { param: '$' });
      },
    );
  bodies.set(ctx.req, body);
  return body;
}

/** Closing on a caller that is still sending resets the connection, which can lose it the answer. */
export function discardRest({ req }: Pick<Context, 'req'>): void {
  let left = MAX_DISCARDED_BYTES;
  req.resume().on('data', ({ length }: Buffer) => {
    if ((left -= length) < 0) req.destroy();
  });
}

/** The bytes that a route has read whole, if it has. */
export async function bytesRead(ctx: Pick<Context, 'req'>): Promise<Buffer | undefined> {
  return bodies.get(ctx.req)?.catch(() => undefined);
}

/** An empty body reads as `{}`. */
export async function readJson(ctx: Pick<Context, 'req'>): Promise<unknown> {
  const text = new TextDecoder().decode(await readBytes(ctx));
  let value: unknown;
  try {
    value = text.trim() === '' ? {} : JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold a card number.
    throw new HttpError(400, 'invalid_json', 'The body is not valid JSON.', { param: '$' });
  }
  if (isDeeperThan(value, MAX_NESTING)) {
    throw new HttpError(400, 'invalid_json', `The body nests deeper than ${MAX_NESTING} levels.`, {
      param: '$',
    });
  }
  return value;
}

/** Validates input, or throws a 400 whose `param` is the JSONPath of the first fault. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] ?? { path: [], message: 'Invalid input' };
  const param = jsonPath(path);
  const given = path.reduce<unknown>(
    (value, key) => (value as Record<PropertyKey, unknown> | null)?.[key],
    input,
  );
  throw new HttpError(400, given === undefined ? 'missing' : 'invalid', `${param}: ${message}`, { param });
}

export function jsonPath(path: readonly PropertyKey[]): string {
  const step = (key: PropertyKey): string => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[a-z_]\w*$/i.test(String(key)) ? `.${String(key)}` : `[${JSON.stringify(String(key))}]`;
  };
  return '$' + path.map(step).join('');
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}

import type { Context } from 'koa';
import { HttpError } from '../src/http/http-error.ts';

const MAX_LENGTH = 255;

/** Reads the header and echoes it. */
export function idempotencyKeyIn(ctx: Pick<Context, 'get' | 'set'>): string | undefined {
  const key = ctx.get('Idempotency-Key');
  if (key.length > MAX_LENGTH) {
    throw new HttpError(400, 'invalid', `Idempotency-Key has at most ${MAX_LENGTH} characters.`, {
      param: 'Idempotency-Key',
    });
  }
  if (key) ctx.set('Idempotency-Key', key);
  return key || undefined;
}

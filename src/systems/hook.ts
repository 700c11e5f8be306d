import getRawBody, { type RawBodyError } from 'raw-body';
import { request } from 'undici';
import { messageOf } from '../errors.ts';
import { signedWith } from '../notices/webhook-sender.ts';
import type { Endpoint } from './own-systems.ts';

const MAX_ANSWER_BYTES = 256 * 1024;

/** The URL is the operator's own and often private, so `Outbound` and its address rules do not apply. */
export function hookAt(url: string, secrets: readonly string[]): Endpoint {
  return async (question, { idempotencyKey, signal }) => {
    const { headers: signed, body } = signedWith(secrets, question);
    const headers = { ...signed, 'Idempotency-Key': idempotencyKey };
    const reply = await request(url, { method: 'POST', headers, body, signal }).catch((error: unknown) => {
      throw new Error(`it cannot be reached (${messageOf(error) || (error as NodeJS.ErrnoException).code})`);
    });
    try {
      if (reply.statusCode < 200 || reply.statusCode > 299)
        throw new Error(`it answered ${reply.statusCode}`);
      return jsonIn(await getRawBody(reply.body, { limit: MAX_ANSWER_BYTES, encoding: 'utf8' }));
    } catch (error) {
      reply.body.on('error', () => undefined).destroy();
      const isTooLarge = (error as RawBodyError).type === 'entity.too.large';
      throw isTooLarge ? new Error(`its answer is over ${MAX_ANSWER_BYTES} bytes`) : error;
    }
  };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may hold the buyer's address.
    throw new Error('its answer is not JSON');
  }
}

import type { Context } from 'koa';
import type { Sql } from '../db/database.ts';
import { HttpError } from '../http/http-error.ts';
import { fingerprint } from '../secrets/tokens.ts';
import type { Sandbox } from './sandbox.ts';

const MAX_KEY_LENGTH = 255;

export interface Answer {
  status: number;
  body: object;
}

export function idempotencyKey(ctx: Context): string | undefined {
  const key = ctx.get('Idempotency-Key');
  if (key.length <= MAX_KEY_LENGTH) return key || undefined;
  throw new HttpError(400, 'invalid', `Idempotency-Key is over ${MAX_KEY_LENGTH} characters.`);
}

/**
 * Commits the work and its answer together, so a key is never in flight: a second request waits, then replays.
 * Only a keyed fingerprint of the request is kept, because the request may hold a card number.
 */
export async function answerOnce(
  sandbox: Sandbox,
  ctx: Context,
  { request, conflictStatus = 409 }: { request: unknown; conflictStatus?: number },
  work: (sql: Sql) => Promise<Answer>,
): Promise<void> {
  const key = idempotencyKey(ctx);
  const { status, body } = await sandbox.database.transaction(async (sql) => {
    if (key === undefined) return work(sql);
    const print = fingerprint(sandbox.key, request);
    const [earlier] = await sql<{ fingerprint: string; answer: string }>`
      SELECT fingerprint, answer FROM answers WHERE path = ${ctx.path} AND idempotency_key = ${key}`;
    if (earlier) {
      if (earlier.fingerprint !== print) {
        throw new HttpError(
          conflictStatus,
          'idempotency_conflict',
          'This key was used with a different body.',
        );
      }
      ctx.set('Idempotent-Replayed', 'true');
      return JSON.parse(earlier.answer) as Answer;
    }
    const answer = await work(sql);
    await sql`INSERT INTO answers (path, idempotency_key, fingerprint, answer)
              VALUES (${ctx.path}, ${key}, ${print}, ${JSON.stringify(answer)})`;
    return answer;
  });
  ctx.status = status;
  ctx.body = body;
}

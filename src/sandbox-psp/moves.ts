import type { RouterContext } from '@koa/router';
import { z } from 'zod';
import { readJson, validate } from '../http/body.ts';
import { randomId } from '../secrets/tokens.ts';
import { answerOnce, idempotencyKey } from './idempotency.ts';
import { type Entry, saveEntry } from './ledger.ts';
import { requireEntry } from './look-ups.ts';
import type { Sandbox } from './sandbox.ts';
import { cancel, capture, dispute, refund, type Transition } from './transitions.ts';

const moveRequest = z.object({
  amount: z.int().positive().optional(),
  status: z.enum(['open', 'won', 'lost']).default('open'),
});

type Move = (entry: Entry, request: z.output<typeof moveRequest>, key: string | undefined) => Transition;

export const MOVES: Record<string, Move> = {
  capture: (entry, { amount }) => capture(entry, amount),
  void: cancel,
  refund: (entry, { amount }, key) => refund(entry, { id: randomId('re'), key, amount }),
  dispute: (entry, { status }) => dispute(entry, { id: randomId('dp'), status }),
};

/** Evertill always sends a key, so a move without one stands for a person in the PSP's dashboard, or a bank. */
export function isFromDashboard(ctx: RouterContext): boolean {
  return idempotencyKey(ctx) === undefined || ctx.path.endsWith('/dispute');
}

export async function moveIntent(sandbox: Sandbox, ctx: RouterContext, move: Move): Promise<void> {
  const request = validate(moveRequest, await readJson(ctx));

  await answerOnce(sandbox, ctx, { request }, async (sql) => {
    const entry = await requireEntry(sql, ctx.params.id);
    const moved = move(entry, request, idempotencyKey(ctx));
    if ('refused' in moved) {
      return { status: 422, body: { type: 'invalid_request', code: 'refused', message: moved.refused } };
    }
    if (moved !== entry) {
      await saveEntry(sql, moved);
      if (isFromDashboard(ctx)) await sandbox.events.announce(sql, entry.intent.id);
    }
    return { status: 200, body: moved.intent };
  });
}

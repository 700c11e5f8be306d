import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../errors.ts';
import { formatMoney } from '../money/currency.ts';
import {
  type AcpBuyer,
  passedAuthentication,
  SAMPLE_ADDRESS,
  SAMPLE_BUYER,
  type Session,
  totalOf,
} from './acp-buyer.ts';
import type { Reply } from './http.ts';

const POLLS_WHILE_IN_PROGRESS = 60;

export interface Wish {
  item: string;
  quantity: number;
  card: string;
  address: Partial<typeof SAMPLE_ADDRESS>;
}

/** Makes one purchase, saying each step, and returns the session as it ended. */
export async function purchase(buyer: AcpBuyer, wish: Wish, say: (line: string) => void): Promise<Session> {
  async function step(name: string, sent: Promise<Reply<Session>>): Promise<Session> {
    const { status, body } = await sent;
    if (status >= 300)
      throw new UserError(`${name} failed (${status}): ${(body as { message?: string }).message}`);
    say(`${name.padEnd(13)}${body.status}, ${formatMoney(totalOf(body), body.currency.toUpperCase())}`);
    for (const { content } of body.messages) say(`${''.padEnd(13)}${content}`);
    return body;
  }

  const items = [{ id: wish.item, quantity: wish.quantity }];
  const { id, line_items } = await step('Create', buyer.create({ items, buyer: SAMPLE_BUYER }));
  const address = { ...SAMPLE_ADDRESS, ...wish.address };
  let session = await step('Add address', buyer.update(id, { fulfillment_details: { address } }));
  if (session.status !== 'ready_for_payment') return session;

  const token = await buyer.tokenize(session, wish.card);
  say(`${'Tokenize'.padEnd(13)}the card ending in ${wish.card.slice(-4)}`);
  session = await step('Complete', buyer.complete(id, token));
  if (session.status === 'authentication_required') {
    session = await step(
      'Pass 3DS',
      buyer.complete(id, token, { authentication_result: passedAuthentication() }),
    );
  }
  for (let polls = 0; session.status === 'in_progress' && polls < POLLS_WHILE_IN_PROGRESS; polls++) {
    await sleep(1000);
    session = await step('Read', buyer.get(id));
  }
  if (session.order) say(`\nBought ${wish.quantity} x ${line_items[0]?.name}: order ${session.order.id}`);
  return session;
}

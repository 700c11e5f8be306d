// With default limits: many buyers at once, then many open checkouts. Fails on any answer but success or "come back".
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { SAMPLE_ADDRESS, SAMPLE_BUYER, type Session } from '../src/client/acp-buyer.ts';
import type { Reply } from '../src/client/http.ts';
import { DevShop } from '../test/support/shop.ts';

const { values } = parseArgs({
  options: { buyers: { type: 'string', default: '256' }, open: { type: 'string', default: '10000' } },
});
const [buyers, open] = [Number(values.buyers), Number(values.open)];
const OPENING_AT_ONCE = 16;

let answers: Record<string, number> = {};
let slowestMs = 0;

/** Sends a request under one key, for as long as the shop says when to come back. */
async function patiently(send: (key: string) => Promise<Reply<Session & { code?: string }>>) {
  const key = randomUUID();
  for (;;) {
    const sentAt = Date.now();
    const { status, headers, body } = await send(key);
    const answer = [status, body.code].join(' ').trim();
    slowestMs = Math.max(slowestMs, Date.now() - sentAt);
    answers[answer] = (answers[answer] ?? 0) + 1;
    if (status < 300) return body;
    if (![409, 503].includes(status) || !headers['retry-after']) throw new Error(`The shop answered ${answer}`);
    await sleep(1000 * Number(headers['retry-after']));
  }
}

async function phase(name: string, atOnce: number, work: (index: number) => Promise<void>) {
  const startedAt = Date.now();
  [answers, slowestMs] = [{}, 0];
  await Promise.all(Array.from({ length: atOnce }, (_, index) => work(index)));
  console.log(`${name} in ${Math.round((Date.now() - startedAt) / 1000)} s`, { answers, slowestMs });
}

const shop = await DevShop.start();
try {
  const { buyer } = shop;
  const id = await shop.addProduct({ stock: buyers + 1 });
  const request = { items: [{ id, quantity: 1 }], fulfillment_details: { address: SAMPLE_ADDRESS } };
  const create = () => patiently((key) => buyer.create(request, key));

  await phase(`${buyers} buyers at once`, buyers, async (index) => {
    const session = await create();
    const token = await buyer.tokenize(session);
    const who = { buyer: { ...SAMPLE_BUYER, email: `buyer${index}@example.com` } };
    const { status } = await patiently((key) => buyer.complete(session.id, token, who, key));
    if (status !== 'completed') throw new Error(`A checkout ended as ${status}`);
  });
  let opened = 0;
  await phase(`${open} open checkouts`, OPENING_AT_ONCE, async () => {
    while (opened++ < open) await create();
  });
} finally {
  await shop.close();
}

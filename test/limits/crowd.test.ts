import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS } from '../../src/client/acp-buyer.ts';
import type { Reply } from '../../src/client/http.ts';
import { DevShop, type Json } from '../support/shop.ts';

const BUYERS = 256;

let shop: DevShop;

beforeAll(async () => void (shop = await DevShop.start()));
afterAll(() => shop.close());

/** Sends a request under one key, for as long as the shop says when to come back. */
async function patiently(send: (key: string) => Promise<Reply<Json>>) {
  const key = randomUUID();
  for (;;) {
    const reply = await send(key);
    if (reply.status < 300) return reply.body;
    if (![409, 429, 503].includes(reply.status) || !reply.headers['retry-after'])
      throw new Error(`${reply.status}: ${JSON.stringify(reply.body)}`);
    await sleep(1000 * Number(reply.headers['retry-after']));
  }
}

test('with default settings, 256 buyers at once each get an order, or are told when to come back', async () => {
  const { buyer } = shop;
  const id = await shop.addProduct({ stock: BUYERS });
  const buy = async (_: unknown, index: number) => {
    const request = { items: [{ id, quantity: 1 }], fulfillment_details: { address: SAMPLE_ADDRESS } };
    const session = await patiently((key) => buyer.create(request, key));
    const token = await buyer.tokenize(session);
    const who = { buyer: { first_name: 'Test', last_name: 'Buyer', email: `buyer${index}@example.com` } };
    const { status } = await patiently((key) => buyer.complete(session.id, token, who, key));
    return status;
  };
  expect(await Promise.all(Array.from({ length: BUYERS }, buy))).toEqual(Array(BUYERS).fill('completed'));
  expect(await shop.stockOf(id)).toEqual({ stock: 0, reserved: 0 });
}, 300_000);

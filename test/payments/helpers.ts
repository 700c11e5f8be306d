import { randomBytes, randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import Koa from 'koa';
import { listen } from '../../src/http/listen.ts';
import { randomId } from '../../src/secrets/tokens.ts';

export const RETURN_URL = 'https://shop.example/return';

export const attempt = (checkoutId, token, changes = {}) => ({
  key: randomId('key'),
  checkoutId,
  token,
  amount: 2500,
  currency: 'USD',
  returnUrl: RETURN_URL,
  ...changes,
});

export const move = (paymentId, amount = 2500) => ({
  key: randomId('key'),
  paymentId,
  amount,
  currency: 'USD',
});

export const freshProof = () => ({
  cryptogram: randomBytes(20).toString('base64'),
  eci: '05',
  transactionId: randomUUID(),
  version: '2.2.0',
});

export const submitChallenge = (url, result) =>
  fetch(url, { method: 'POST', body: new URLSearchParams({ result }), redirect: 'manual' });

/** The test's own time limit ends a wait that never would. */
export async function eventually(find) {
  for (;;) {
    const found = await find();
    if (found) return found;
    await sleep(20, undefined, { ref: false });
  }
}

export async function startReceiver() {
  const listener = await listen(0);
  const receiver = { url: listener.url, status: 200, received: [], close: listener.close };
  listener.serve(
    new Koa().use(async (ctx) => {
      const body = await buffer(ctx.req);
      ctx.status = receiver.status;
      receiver.received.push({ body, headers: ctx.headers, status: ctx.status });
    }),
  );
  return receiver;
}

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

import { createHmac, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json } from '../support/shop.ts';

let shop: DevShop;
beforeAll(async () => void (shop = await DevShop.start()));
afterEach(() => resume('shop'));
afterAll(() => shop.close());

const pause = (what: string) => shop.admin.send<Json>('PUT', `/pauses/${what}`, { reason: 'Stocktaking' });
const resume = (what: string) => shop.admin.send<Json>('DELETE', `/pauses/${what}`, {});
const PAUSED = { status: 503, body: { code: 'sales_paused' }, headers: { 'retry-after': '300' } };

describe('a paused shop', () => {
  test('opens no checkout and starts no payment, and the same request works once it resumes', async () => {
    const id = await shop.addProduct();
    const [session, other] = [await shop.open(id), await shop.open(id)];
    const token = await shop.buyer.tokenize(session);
    const key = randomUUID();
    await pause('shop');

    expect(await shop.buyer.create({ items: [{ id, quantity: 1 }] })).toMatchObject(PAUSED);
    expect(await shop.buyer.complete(session.id, token, {}, key)).toMatchObject(PAUSED);
    expect(await shop.paymentsOf(session.id)).toEqual([]);
    expect(await shop.stockOf(id)).toEqual({ stock: 10, reserved: 0 });
    expect((await shop.buyer.get(session.id)).body.status).toBe('ready_for_payment');
    expect((await shop.buyer.cancel(other.id)).body.status).toBe('canceled');
    expect((await shop.admin.get<Json>('/pauses')).body.data).toMatchObject([
      { kind: 'shop', reason: 'Stocktaking', operator_id: 'op_owner' },
    ]);

    expect((await resume('shop')).body).toEqual({ was_paused: true });
    expect((await shop.buyer.complete(session.id, token, {}, key)).body.status).toBe('completed');
  });

  test('lets a challenged payment finish, but not give way to another card', async () => {
    const id = await shop.addProduct();
    const { session, pass } = await shop.challenged(id);
    await pause('shop');
    await pause(`products/${id}`);
    expect(await shop.buyer.complete(session.id, await shop.buyer.tokenize(session))).toMatchObject(PAUSED);
    expect((await pass()).body.status).toBe('completed');
    await shop.paymentsBecome(session.id, 'captured');
    await resume(`products/${id}`);
  });

  test('answers the retry of a payment in flight with its order', async () => {
    const id = await shop.addProduct();
    const session = await shop.open(id);
    const token = await shop.buyer.tokenize(session);
    const complete = () => shop.buyer.complete(session.id, token, {}, session.id);
    await shop.setFaults({ latency_ms: 700 });
    const first = complete();
    await eventually(async () => Object.values(await shop.stockOf(id)).join() !== '10,0');
    await pause('shop');
    const answers = [await complete(), await first, await complete()];
    await shop.setFaults();
    expect(answers.map(({ body }) => body.status)).toEqual(['completed', 'completed', 'completed']);
    await shop.paymentsBecome(session.id, 'captured');
  });
});

test('pausing an agent leaves the others selling, and a mistyped id is refused', async () => {
  const [agent, id] = [await shop.addAgent(), await shop.addProduct()];
  await pause(`agents/${agent.id}`);
  expect(await agent.buyer.create({ items: [{ id, quantity: 1 }] })).toMatchObject(PAUSED);
  expect((await shop.buy(id)).status).toBe('confirmed');
  expect([(await pause('agents/nobody')).status, (await pause('products/nothing')).status]).toEqual([
    404, 404,
  ]);
});

test("a family's pause covers its variants, later ones too, through imports and edits", async () => {
  const importSizes = async (...sizes: string[]) => {
    const rows = sizes.map((size) => `cap-${size},Cap,10.00 USD,in_stock,cap,${size}`);
    const file = join(shop.folder, 'caps.csv');
    await writeFile(file, ['id,title,price,availability,item_group_id,size', ...rows, ''].join('\n'));
    expect(await shop.run('catalog', 'import', file)).toMatchObject({ code: 0 });
  };
  await importSizes('s', 'm');
  const early = await shop.open('cap-s');
  await pause('products/group-cap');
  await importSizes('s', 'm', 'l');
  await shop.addProduct({}, 'cap-m');

  const { body } = await shop.buyer.complete(early.id, await shop.buyer.tokenize(early));
  for (const session of [body, await shop.open('cap-m'), await shop.open('cap-l')]) {
    expect(session.messages).toMatchObject([{ code: 'out_of_stock' }]);
  }
  expect(await shop.paymentsOf(early.id)).toEqual([]);

  await resume('products/group-cap');
  expect((await shop.buy('cap-m')).status).toBe('confirmed');
});

test("an agent's old webhook secret signs until the overlap ends", async () => {
  const receiver = await startReceiver();
  const agent = await shop.addAgent({ webhook_url: receiver.url });
  const rotate = async (body: object) =>
    (await shop.admin.post<Json>(`/agents/${agent.id}/rotate_webhook_secret`, body)).body.webhook_secret;
  const nextIsSignedWith = async (secret: string) => {
    const order = await shop.buy(await shop.addProduct(), 1, agent.buyer);
    const { raw, headers } = await eventually<Json>(() => receiver.accepted(order.checkout_session_id)[0]);
    expect(headers['merchant-signature']).toBe(createHmac('sha256', secret).update(raw).digest('hex'));
  };
  try {
    const later = [await rotate({}), await rotate({})];
    await nextIsSignedWith(agent.webhook_secret);
    const atOnce = await rotate({ overlap_seconds: 0 });
    await nextIsSignedWith(atOnce);
    expect(new Set([agent.webhook_secret, ...later, atOnce]).size).toBe(4);
  } finally {
    receiver.close();
  }
});

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { definitely } from '../chaos/buyers.ts';
import { VersionedBuyer } from '../support/acp-buyers.ts';
import { Cluster } from '../support/cluster.ts';
import { postgresProgram } from '../support/databases.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';

const SETTINGS = {
  checkout: { answerWithin: '30s' },
  discounts: [{ code: 'THREE', type: 'fixed', amount: 5, maxUses: 3 }],
  webhooks: { firstRetryAfter: '200ms' },
};

let shop, buyer, receiver;

// All four processes find the database empty, and migrate it together.
beforeAll(async () => {
  receiver = await startReceiver();
  shop = await Cluster.prepare(SETTINGS, { postgres: true, replicas: 2 });
  ({ buyer } = await shop.start());
}, 180_000);
afterAll(async () => {
  receiver.close();
  await shop.close();
});

const run = (program, ...args) => execFileSync(postgresProgram(program), args);
const many = (length, make) => Promise.all(Array.from({ length }, (_, index) => make(index)));

test('20 buyers get 5 units', async () => {
  const item = await shop.addProduct({ stock: 5 });
  const sessions = await many(20, () => shop.open(item));
  const tokens = await many(20, (index) => buyer.tokenize(sessions[index]));
  const replies = await many(20, (index) =>
    definitely(() => buyer.complete(sessions[index].id, tokens[index])),
  );
  expect(replies.filter(({ body }) => body.status === 'completed')).toHaveLength(5);
  expect(await shop.stockOf(item)).toEqual({ stock: 0, reserved: 0 });
});

test('12 buyers of different products get 3 uses of a code', async () => {
  const latest = new VersionedBuyer(shop, '2026-04-17', (await shop.addAgent()).key);
  const discounts = { codes: ['THREE'] };
  const sessions = await many(12, async () => latest.open(await shop.addProduct(), 1, { discounts }));
  const replies = await many(12, (index) => latest.pay(sessions[index]));
  const bought = replies.filter(({ body }) => body.status === 'completed');
  expect(bought.map(({ body }) => body.discounts.applied.length)).toEqual([1, 1, 1]);
});

test('10 refunds of a third each repay an order once', async () => {
  const { id, total, checkout_session_id: checkoutId } = await shop.buy(await shop.addProduct());
  await eventually(async () => (await shop.ordersOf(checkoutId))[0].payment.status === 'captured');
  const amount = Math.floor(total / 3);
  const replies = await many(10, (index) =>
    definitely(() => shop.admin.post(`/orders/${id}/refund`, { amount }, `refund-${index}`)),
  );
  expect(replies.filter(({ status }) => status === 200)).toHaveLength(3);
  await eventually(async () => (await shop.ordersOf(checkoutId))[0].payment.refunded === 3 * amount);
  expect((await shop.paymentsOf(checkoutId))[0].refunds).toHaveLength(3);
});

test('without PostgreSQL every call gets a 503, and the same processes then recover', async () => {
  const item = await shop.addProduct();
  const session = await shop.open(item);
  const token = await buyer.tokenize(session);
  const processes = shop.everStarted.length;
  await shop.postgres.crash();

  const replies = await Promise.all([
    buyer.create({ items: [{ id: item, quantity: 1 }] }),
    buyer.get(session.id),
    buyer.complete(session.id, token, {}, 'key'),
    buyer.shop.get('/.well-known/ucp'),
    buyer.shop.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' }),
    shop.admin.get('/orders'),
    shop.admin.send('PUT', `/products/${item}`, { title: 'x', price: 1, stock: 1 }),
  ]);
  expect(replies.map(({ status, headers }) => [status, headers['retry-after']])).toEqual(
    replies.map(() => [503, '1']),
  );
  const logged = new RegExp(`/complete","status":503.*"checkoutId":"${session.id}"`);
  await eventually(() => shop.everStarted.some(({ output }) => logged.test(output)));
  expect(await buyer.shop.get('/readyz')).toMatchObject({
    status: 503,
    body: { checks: { database: false } },
  });

  await shop.revive();
  expect((await definitely(() => buyer.complete(session.id, token, {}, 'key'))).body.status).toBe(
    'completed',
  );
  await shop.paymentsBecome(session.id, 'captured');
  expect(shop.everStarted).toHaveLength(processes);
});

test('a dump that is older than Temporal is resumed, and reconcile names the order that it lacks', async () => {
  const [dump, url] = [join(shop.folder, 'shop.dump'), shop.env.DATABASE_URL];
  const agent = await shop.addAgent({ webhook_url: receiver.url });
  const item = await shop.addProduct();
  receiver.answer = () => 500;
  const unreported = await shop.buy(item, 1, agent.buyer);
  const [ending, staying] = [await shop.challenged(item), await shop.challenged(item)];
  run('pg_dump', '--format=custom', `--file=${dump}`, url);

  receiver.answer = () => 200;
  await buyer.cancel(ending.session.id);
  const lost = await shop.buy(item);
  await shop.paymentsBecome(lost.checkout_session_id, 'captured');
  await eventually(() => receiver.accepted(unreported.checkout_session_id).length === 1);
  await eventually(async () => !(await shop.run('resume')).stdout.includes('resumed: 1'));

  await shop.kill('api', 'worker');
  const [server, name] = [shop.postgres.url, new URL(url).pathname.slice(1)];
  const swap = `ALTER DATABASE ${name} RENAME TO replaced; ALTER DATABASE restored RENAME TO ${name}`;
  run('createdb', `--maintenance-db=${url}`, 'restored');
  run('pg_restore', '--single-transaction', '--no-owner', `--dbname=${server}/restored`, dump);
  run('psql', `${server}/postgres`, `--command=${swap}`);
  await shop.revive();
  expect(await shop.stockOf(item)).toEqual({ stock: 9, reserved: 2 });

  expect((await shop.run('resume')).stdout).toContain('freed: 1.');
  expect(await shop.stockOf(item)).toEqual({ stock: 9, reserved: 1 });
  await eventually(() => receiver.accepted(unreported.checkout_session_id).length === 2);
  expect((await staying.pass()).body.status).toBe('completed');
  const { differences } = JSON.parse((await shop.run('reconcile', '--json')).stdout);
  expect(differences).toMatchObject([{ code: 'charge_without_order', checkoutId: lost.checkout_session_id }]);
}, 180_000);

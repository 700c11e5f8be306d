import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { AcpBuyer } from '../../src/client/acp-buyer.ts';
import { audit, readBooks } from '../chaos/audit.ts';
import { acpVisit } from '../chaos/buyers.ts';
import { Random } from '../chaos/random.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop } from '../support/shop.ts';

const SETTINGS = { checkout: { challengeExpiresAfter: '3s' }, webhooks: { firstRetryAfter: '200ms' } };

let shop, receiver;
beforeAll(async () => {
  [shop, receiver] = await Promise.all([DevShop.start(SETTINGS, { DATABASE_URL: '' }), startReceiver()]);
});
afterAll(async () => {
  receiver.close();
  await shop.close();
});

test('a backup taken under load restores to a shop whose books agree, and that goes on selling', async () => {
  const { buyer, key } = await shop.addAgent({ webhook_url: receiver.url });
  const item = await shop.addProduct({ stock: 10_000 });
  const open = await shop.open(item);
  // Slow payments, so that the backup catches some halfway.
  await shop.setFaults({ latency_ms: 150 });
  const [random, visits] = [new Random('backup'), []];
  let [isBuying, started] = [true, 0];
  const buyers = Array.from({ length: 8 }, async () => {
    while (isBuying) await acpVisit(buyer, [item], random.for(started++), visits);
  });

  await eventually(() => visits.filter(({ wasCompleted }) => wasCompleted).length >= 8);
  const toldBefore = structuredClone(
    visits.filter(({ wasCompleted, wasCanceled }) => wasCompleted || wasCanceled),
  );
  const backup = join(shop.folder, 'backup');
  const taken = await shop.run('backup', backup);
  isBuying = false;
  await Promise.all(buyers);
  expect(taken.stdout).toContain('temporal.db, evertill.db, psp.db, secrets.json');
  const later = await shop.buy(item);

  expect((await shop.run('restore', backup, '--replace')).stderr).toContain('Stop it');
  await shop.server.stop();
  expect(await shop.run('restore', backup, '--replace')).toMatchObject({ code: 0 });
  await shop.restart();
  // The backup can hold a reservation whose call Temporal had not yet recorded. That lasts until its checkout ends.
  const returning = new AcpBuyer({ ...shop.keys, agentKey: key });
  for (const { checkoutId } of visits)
    if ((await returning.get(checkoutId)).body.status === 'ready_for_payment')
      await returning.cancel(checkoutId);

  await eventually(async () => {
    const books = await readBooks(shop, new Map([[item, 10_000]]));
    const faults = audit({
      ...books,
      webhooks: receiver.requests,
      visits: toldBefore,
      refundsAsked: new Map(),
    });
    expect(faults).toEqual([]);
    return true;
  }, 90_000);
  expect(await shop.run('reconcile')).toMatchObject({ code: 0 });
  expect(await shop.ordersOf(later.checkout_session_id)).toEqual([]);
  const { body } = await shop.buyer.complete(open.id, await shop.buyer.tokenize(open));
  expect(body.status).toBe('completed');
}, 240_000);

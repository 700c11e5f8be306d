import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { listAuditEntries } from '../../src/access/audit-store.ts';
import { listCheckouts } from '../../src/checkout/listing-store.ts';
import { openShopDatabase } from '../../src/db/shop-database.ts';
import { listOrders } from '../../src/orders/order-store.ts';
import { listDecisions } from '../../src/risk/stores/decision-store.ts';
import { listEvents } from '../../src/risk/stores/event-store.ts';

const folder = await mkdtemp(join(tmpdir(), 'evertill-'));
const database = await openShopDatabase(folder);
afterAll(async () => {
  await database.close();
  await rm(folder, { recursive: true });
});

/** How SQLite would run the last query of the work. */
async function planOf(work) {
  let steps;
  await work(async ([first, ...rest], ...values) => {
    steps = await database.read([`EXPLAIN QUERY PLAN ${first}`, ...rest], ...values);
    return [];
  });
  return steps.map(({ detail }) => detail).join('\n');
}

const sales = { status: 'status', agentId: 'agent_id', protocol: 'protocol' };

test.each([
  ['orders', listOrders, sales],
  ['checkouts', listCheckouts, sales],
  ['decisions', listDecisions, { action: 'action' }],
  ['events', listEvents, { type: 'type' }],
  ['audit entries', listAuditEntries, { operatorId: 'operator_id', target: 'target' }],
])('SQLite finds a filtered page of %s without reading or sorting the rest', async (_, list, filters) => {
  for (const [filter, column] of Object.entries(filters)) {
    const plan = await planOf((sql) =>
      list(sql, { after: '', limit: 10, order: 'newest', [filter]: 'rare' }),
    );
    expect(plan).toContain(`(${column}=? AND `);
    expect(plan).not.toMatch(/SCAN|TEMP B-TREE/);
  }
});

test.each([listOrders, listCheckouts])('of a status and a protocol, it goes by the status', async (list) => {
  const filter = { after: '', limit: 10, status: 'rare', protocol: 'acp' };
  expect(await planOf((sql) => list(sql, filter))).toContain('(status=? AND ');
});

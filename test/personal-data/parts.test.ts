import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { insertClosedCheckout } from '../../src/checkout/checkout-store.ts';
import { composed } from '../../src/db/composed.ts';
import { eraseRows, findRows } from '../../src/personal-data/rows.ts';
import { Subject } from '../../src/personal-data/subject.ts';
import { CHECKOUTS, IMPERSONAL_TABLES, PERSONAL_TABLES } from '../../src/personal-data/tables.ts';
import { retentionSchema } from '../../src/retention/settings.ts';
import { EXPIRING, sweep } from '../../src/retention/sweep.ts';
import { useShop } from '../catalog/import-fixture.ts';
import type { Json } from '../support/shop.ts';
import { tableNames } from './remains.ts';

const DAY = 86_400_000;
const store = useShop();
const subjectOf = (email: string) => new Subject({ email }, 'secret');
const idsIn = async (table: string) =>
  (await composed<Json>(store.database.read, `SELECT id FROM ${table} ORDER BY id`)).map(({ id }) => id);

function close(id: string, fields: object) {
  const checkout = {
    id,
    status: 'expired',
    origin: {},
    request: {},
    quote: {},
    updatedAt: Date.now(),
    ...fields,
  };
  return (sql: Json) => insertClosedCheckout(sql, checkout as Json);
}

test('every table is erased from, or is declared free of personal data, in src/personal-data/tables.ts', async () => {
  const handled = [CHECKOUTS, ...PERSONAL_TABLES].map(({ name }) => name);
  const declared = [...handled, ...Object.values(IMPERSONAL_TABLES).flat()];
  expect(declared.sort()).toEqual((await tableNames(store.database.read)).sort());
});

test('every table whose rows expire is swept, in src/retention/sweep.ts', async () => {
  const expiring = [];
  for (const name of await tableNames(store.database.read)) {
    const query = composed(store.database.read, `SELECT expires_at FROM ${name}`);
    if (await query.then(Boolean, () => false)) expiring.push(name);
  }
  // An ended key stays, or `dev` would add its own again.
  expect(expiring.sort()).toEqual(['api_keys', ...Object.keys(EXPIRING)].sort());
});

test.each([
  ['ann@example.com', true],
  ['Write to <ANN@Example.com>.', true],
  ["Line\nann@example.com, or 'ann@example.com'", true],
  ['To ann@example.com.', true],
  ['joann@example.com', false],
  ['jo.ann@example.com', false],
  ["o'ann@example.com", false],
  ['ann@example.com.au', false],
  ['ann@example.community', false],
  ['ann@exampleXcom', false],
])('whether %j mentions ann@example.com', (text, isMention) => {
  expect(subjectOf('ann@example.com').isMentionedIn(JSON.stringify({ text }))).toBe(isMention);
});

test('striking any address from any record leaves valid JSON without it', () => {
  const part = fc.string({ minLength: 1 }).filter((text) => !/[\s@]/.test(text));
  const property = fc.property(part, part, fc.string(), (local, domain, around) => {
    const email = `${local}@${domain}`;
    const subject = subjectOf(email);
    const struck = subject.struckFrom(JSON.stringify({ email, note: `${around} ${email} ${around}` }));
    expect(JSON.parse(struck).email).toBe('[erased]');
    expect(subject.isMentionedIn(struck)).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a buyer is found in every slice of a long table, and a gift's sender keeps their own details", async () => {
  const email = 'zoë_%@example.com';
  const address = { name: 'Zoë', lineOne: '1 Street', postalCode: '95814', region: 'CA', country: 'US' };
  const own = [0, 1999, 2000, 4099];
  await store.database.transaction(async (sql) => {
    for (let index = 0; index < 4100; index++) {
      const buyer = { email: own.includes(index) ? email.toUpperCase() : `zoë_${index}@example.com` };
      await close(`cs_${10_000 + index}`, { request: { buyer } })(sql);
    }
    await close('gift', {
      request: { buyer: { email: 'sender@example.com' }, recipient: { email }, address },
    })(sql);
  });
  const subject = subjectOf(email);
  const { checkouts, findings } = await findRows(store.database.read, subject);
  expect(checkouts.map(({ id }) => id)).toEqual(own.map((index) => `cs_${10_000 + index}`));

  await eraseRows(store.database, subject, findings);
  expect((await findRows(store.database.read, subject)).findings).toEqual([]);
  const [gift] = await store.database.read<Json>`SELECT document FROM closed_checkouts WHERE id = 'gift'`;
  expect(JSON.parse(gift.document).request).toEqual({
    buyer: { email: 'sender@example.com' },
    address: { region: 'CA', country: 'US' },
  });
});

test('a sweep deletes what is past its time, and keeps orders, unfinished work and all that is younger', async () => {
  const [old, young] = [Date.now() - 31 * DAY, Date.now() - 29 * DAY];
  await store.database.transaction(async (sql) => {
    for (let index = 0; index < 600; index++) await close(`old-${index}`, { updatedAt: old })(sql);
    await close('bought', { updatedAt: old, status: 'completed' })(sql);
    await close('voiding', { updatedAt: old })(sql);
    await close('young', { updatedAt: young })(sql);
    await sql`INSERT INTO payment_tasks (id, checkout_id, status, document) VALUES ('t', 'voiding', 'stuck', '{}')`;
    await sql`INSERT INTO agent_traces (id, agent, status, started_at, document) VALUES
              ('old', 'a', 'done', ${old}, '{}'), ('waiting', 'a', 'escalated', ${old}, '{}'), ('young', 'a', 'done', ${young}, '{}')`;
    await sql`INSERT INTO tool_calls (id, document) VALUES (${`call_${old}_a`}, '{}'), (${`call_${young}_a`}, '{}')`;
    await sql`INSERT INTO exchanges (id, document) VALUES (${`ex_${old}_a`}, '{}'), (${`ex_${young}_a`}, '{}')`;
    await sql`INSERT INTO provider_events (id, received_at) VALUES ('old', ${old}), ('young', ${young})`;
    await sql`INSERT INTO carts (id, expires_at, document) VALUES ('over', ${young}, '{}'), ('live', ${Date.now() + DAY}, '{}')`;
    await sql`INSERT INTO risk_marks (subject, kind, mark, expires_at) VALUES
              ('s', 'declined', 'over', ${young}), ('s', 'declined', 'live', ${Date.now() + DAY})`;
  });
  expect(await sweep(store.database, retentionSchema.parse({}))).toEqual({
    closed_checkouts: 600,
    agent_traces: 1,
    tool_calls: 1,
    exchanges: 1,
    provider_events: 1,
    carts: 1,
    risk_marks: 1,
  });
  expect(await idsIn('closed_checkouts')).toEqual(['bought', 'voiding', 'young']);
  expect(await idsIn('agent_traces')).toEqual(['waiting', 'young']);
  expect(await idsIn('tool_calls')).toEqual([`call_${young}_a`]);
  expect(await idsIn('provider_events')).toEqual(['young']);
  expect(await idsIn('carts')).toEqual(['live']);
});

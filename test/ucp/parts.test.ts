import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { withIds } from '../../api/ucp/fields.ts';
import { discountsOf, totalsOf } from '../../api/ucp/prices.ts';
import { versionFor, versionNamed, VERSIONS } from '../../api/ucp/versions.ts';
import { ProfileCache } from '../../src/access/profile-cache.ts';
import { sum } from '../../src/money/arithmetic.ts';
import type { Quote } from '../../src/pricing/quote.ts';

const SEEDED = { seed: 1, numRuns: 200 };

test("totals sum to the total under each version's signs, and allocations to their discount", () => {
  const amount = fc.oneof(fc.constant(0), fc.nat(1_000_000));
  const property = fc.property(
    fc.array(amount),
    amount,
    amount,
    amount,
    amount,
    (promotions, rest, discount, fulfillment, tax) => {
      const promotion = sum(promotions, (each) => each);
      const totals = {
        subtotal: promotion + discount + rest,
        promotion,
        discount,
        fulfillment,
        tax,
        total: rest + fulfillment + tax,
      };
      const lines = promotions.map((each) => ({ promotion: each }));
      const quote = {
        totals,
        lines,
        discounts: [],
        options: [{ id: 'a' }],
        selectedOptionId: 'a',
      } as unknown as Quote;
      for (const version of VERSIONS) {
        const parts = totalsOf(quote, version).filter(({ type }) => type !== 'total');
        const reductions = parts.filter(({ type }) => type.endsWith('discount'));
        const sign = version.name < '2026-04' ? 1 : -1;
        expect(reductions.every((part) => Math.sign(part.amount) === sign)).toBe(true);
        expect(sum(parts, (part) => (reductions.includes(part) ? -Math.abs(part.amount) : part.amount))).toBe(
          totals.total,
        );
      }
      const { applied } = discountsOf({ items: [] }, quote) as {
        applied: { allocations: { amount: number }[] }[];
      };
      expect(sum(applied[0]?.allocations ?? [], (each) => each.amount)).toBe(promotion);
    },
  );
  fc.assert(property, SEEDED);
});

test("ids that the shop assigns never collide with the caller's", () => {
  const given = fc.shuffledSubarray(['li_1', 'li_2', 'li_4', 'x', undefined, undefined, undefined]);
  const property = fc.property(given, (ids) => {
    const assigned = withIds(
      ids.map((id) => ({ id })),
      'li',
    ).map(({ id }) => id);
    expect(new Set(assigned).size).toBe(ids.length);
    expect(assigned.map((id, at) => ids[at] && id)).toEqual(ids);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['2026-01-12', '2026-01-23', '2026-01-23'],
  ['2026-01-24', '2026-01-23', undefined],
  ['2026-01-12', '2026-04-08', undefined],
  ['2026-01-11', '2026-08-25', '2026-01-11'],
])('an agent on %s at the endpoint of %s is served in %s', (agent, endpoint, served) => {
  expect(versionFor(agent, versionNamed(endpoint))?.name).toBe(served);
});

describe('the profile cache', () => {
  const URL = 'https://agent.example/profile';

  function cacheOver(headers: Record<string, string> = {}) {
    const world = { time: 1, fetches: 0, status: 200 };
    const get = async () => {
      world.fetches++;
      return { kind: 'answered', status: world.status, headers, body: Buffer.from('\ufeff{}') } as const;
    };
    const clock = { now: () => world.time };
    return {
      world,
      cache: new ProfileCache({ outbound: { get }, timeoutMs: 1, read: () => 'profile', clock }),
    };
  }

  test.each([
    ['no-store', 60],
    ['public, max-age=300', 300],
    ['max-age=999999', 900],
  ])('keeps a profile served with %s for %i seconds', async (header, seconds) => {
    const { world, cache } = cacheOver({ 'cache-control': header });
    await Promise.all([cache.get(URL, false), cache.get(URL, false)]);
    world.time += seconds * 1000 - 1;
    await cache.get(URL, false);
    expect(world.fetches).toBe(1);
    world.time += 2;
    await cache.get(URL, false);
    expect(world.fetches).toBe(2);
  });

  test('keeps a good profile through a failed refresh', async () => {
    const { world, cache } = cacheOver();
    await cache.get(URL, true);
    world.status = 500;
    expect([(await cache.refresh(URL, true)).kind, (await cache.get(URL, true)).kind]).toEqual([
      'unreachable',
      'fetched',
    ]);
  });

  test('rations fetches for strangers, and not for registered agents', async () => {
    const { world, cache } = cacheOver();
    for (let count = 0; count < 200; count++) await cache.get(URL + count, false);
    expect([world.fetches, (await cache.get(URL, false)).kind]).toEqual([120, 'busy']);
    expect((await cache.get(URL, true)).kind).toBe('fetched');
    world.time += 60_000;
    expect((await cache.get(`${URL}/later`, false)).kind).toBe('fetched');
  });
});

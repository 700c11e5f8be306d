import { expect, jest, test } from '@jest/globals';
import type { MerchantBackend } from '../../src/merchant/backend.ts';
import { Merchant } from '../../src/merchant/merchant.ts';
import type { ChangeItem, StagedChange } from '../../src/merchant/records.ts';
import { merchantSchema } from '../../src/merchant/settings.ts';

const OPERATOR = { id: 'opr_1', name: 'Operator' };

function merchantWith(guardrails: object, currency = 'USD') {
  const applyChange = jest.fn<MerchantBackend['applyChange']>();
  const rules = merchantSchema(currency).parse({ guardrails }).guardrails;
  const merchant = new Merchant({ applyChange } as unknown as MerchantBackend, currency, rules);
  const session = merchant.sessionOf(OPERATOR);
  return {
    applyChange,
    stage: (kind: StagedChange['kind'], item: Omit<ChangeItem, 'target'>) =>
      merchant.admitting(session, { kind })([{ target: 'room', ...item }]),
    approve: (change: StagedChange) => merchant.approve(session, change),
  };
}

test('the guardrails run again on approval, as they then are', async () => {
  const change = merchantWith({}).stage('price_update', { field: 'price', before: '100.00', after: '85.00' });
  const stricter = merchantWith({ maxPriceMove: 10 });
  await expect(stricter.approve(change)).rejects.toThrow(/more than 10%/);
  expect(stricter.applyChange).not.toHaveBeenCalled();
});

test('a price under another name is capped, and is kept out of edits once it is declared', () => {
  const item = { field: 'nightly_rate', before: '100.00', after: '20.00' };
  expect(() => merchantWith({}).stage('price_update', item)).toThrow(/more than 20%/);
  expect(merchantWith({}).stage('listing_update', item).status).toBe('staged');
  expect(() => merchantWith({ priceFields: ['nightly_rate'] }).stage('listing_update', item)).toThrow(
    /cannot touch price/,
  );
});

test.each([
  ['USD', null, '10.00', /no current price/],
  ['USD', '10.00', '10.001', /at most 2 decimals/],
  ['JPY', '1000', '1000.5', /at most 0 decimals/],
])("a backend's item in %s from %s to %s is refused", (currency, before, after, words) => {
  expect(() => merchantWith({}, currency).stage('price_update', { field: 'price', before, after })).toThrow(
    words,
  );
});

import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { allocate, MAX_AMOUNT, scale } from '../../src/money/arithmetic.ts';
import { minorDigits, parseDecimal, toDecimal } from '../../src/money/currency.ts';
import { applyChange } from '../../src/orders/lifecycle.ts';
import { type Order, refundable, refunded } from '../../src/orders/order.ts';
import { moveFailed, moveRetried, moveSucceeded } from '../../src/orders/payment-effects.ts';
import type { OrderRefusal, PaymentMove, Transition } from '../../src/orders/transition.ts';
import type { Quote } from '../../src/pricing/quote.ts';
import { NOW, quoteFor, shopWith } from './fixtures.ts';

const RUNS = { seed: 1, numRuns: 250 };

const total = (values: number[]) => values.reduce((a, b) => a + b, 0);
const amount = (max: number) => fc.oneof(fc.nat(20), fc.nat(50_000), fc.integer({ min: 0, max }));

describe('money', () => {
  test('shares sum to the amount, and each is within one unit of exact', () => {
    const weights = fc
      .array(amount(MAX_AMOUNT), { minLength: 1, maxLength: 30 })
      .filter((all) => total(all) > 0);
    const holds = (whole: number, parts: number[]) => {
      const shares = allocate(whole, parts);
      expect(total(shares)).toBe(whole);
      shares.forEach((share, index) => {
        const floor = Number((BigInt(whole) * BigInt(parts[index] ?? 0)) / BigInt(total(parts)));
        expect(parts[index] === 0 ? [0] : [floor, floor + 1]).toContain(share);
      });
    };
    fc.assert(fc.property(amount(MAX_AMOUNT), weights, holds), RUNS);
  });

  test.each([
    [5, 1, 2, 3],
    [1005, 1, 10, 101],
    [1004, 1, 10, 100],
    [MAX_AMOUNT - 1, 999_999, 1_000_000, 999_998_999_999],
  ])('%i * %i / %i rounds to %i', (value, numerator, denominator, result) =>
    expect(scale(value, numerator, denominator)).toBe(result),
  );

  test.each(['USD', 'JPY', 'KWD'])('an amount of %s reads back as it was written', (currency) => {
    const holds = (value: number) =>
      parseDecimal(toDecimal(value, currency), minorDigits(currency)) === value;
    fc.assert(fc.property(amount(MAX_AMOUNT), holds), RUNS);
  });
});

function sales(currency: string, included: boolean) {
  const written = amount(10 ** 7).map((value) => toDecimal(value, currency));
  const percent = fc.oneof(
    fc.constantFrom(0, 100),
    fc.nat(300_000).map((rate) => rate / 10_000),
  );
  const code = fc.oneof(
    fc.record({ type: fc.constant('percent'), percent }),
    fc.record({ type: fc.constant('fixed'), amount: written }),
    fc.record({ type: fc.constant('free_shipping') }),
  );
  const line = fc.record({
    price: amount(10 ** 8),
    quantity: fc.integer({ min: 1, max: 50 }),
    taxClass: fc.constantFrom('standard' as const, 'reduced' as const, 'exempt' as const),
    digital: fc.boolean(),
  });
  return fc
    .record({
      percents: fc.record({ standard: percent, reduced: percent, exempt: fc.constant(0) }),
      taxesShipping: fc.boolean(),
      option: fc.record({ price: written, freeFrom: written }, { requiredKeys: ['price'] }),
      codes: fc.array(code, { maxLength: 4 }),
      basket: fc.array(line, { minLength: 1, maxLength: 8 }),
    })
    .map((sale) => {
      const discounts = sale.codes.map((terms, index) => ({ code: `C${index}`, ...terms }));
      const rates = [
        { country: 'US', percent: sale.percents.standard, shipping: sale.taxesShipping },
        { country: 'US', percent: sale.percents.reduced, class: 'reduced' },
      ];
      const shipping = { options: [{ id: 'post', title: 'Post', ...sale.option }] };
      const shop = shopWith({ currency, tax: { included, rates }, shipping, discounts });
      return {
        ...sale,
        quote: quoteFor(shop, sale.basket, 'US', { discountCodes: discounts.map((each) => each.code) }),
      };
    });
}

const step = fc.record({
  kind: fc.constantFrom('refund', 'refund', 'refund rest', 'succeed', 'fail', 'retry', 'ship', 'cancel'),
  percent: fc.integer({ min: 1, max: 110 }),
  pick: fc.nat(),
});

/** An order, beside a ledger of what a PSP was asked to refund and what came of it. */
class RefundedOrder {
  order: Order;
  readonly ledger = {
    pending: [] as PaymentMove[],
    succeeded: [] as PaymentMove[],
    failed: [] as PaymentMove[],
  };

  constructor(quote: Quote) {
    const payment = { provider: 'test', id: 'pi_1', status: 'captured', amount: quote.totals.total };
    const state = { id: 'ord_1', status: 'confirmed', revision: 1, payment, shipments: [], refunds: [] };
    this.order = { ...state, checkout: { quote } } as unknown as Order;
  }

  sumOf(status: keyof RefundedOrder['ledger']) {
    return total(this.ledger[status].map((move) => move.amount));
  }

  take(verdict: Transition | OrderRefusal) {
    if (verdict.kind === 'refused') return false;
    this.order = { ...verdict.order, revision: this.order.revision + 1 };
    this.ledger.pending.push(...(verdict.moves ?? []));
    return true;
  }

  settle(pick: number, status: 'succeeded' | 'failed') {
    const [move] = this.ledger.pending.splice(pick % this.ledger.pending.length, 1);
    if (!move) return;
    this.ledger[status].push(move);
    if (status === 'failed') this.order = moveFailed(this.order, move);
    else this.take(moveSucceeded(this.order, move, `re_${move.id}`, NOW));
  }

  retry() {
    const [move] = this.ledger.failed;
    if (move && this.take(moveRetried(this.order, move)))
      this.ledger.pending.push(...this.ledger.failed.splice(0, 1));
  }
}

describe.each(
  ['USD', 'JPY', 'KWD'].flatMap((currency) => [false, true].map((included) => [currency, included] as const)),
)('in %s, with tax included: %s', (currency, included) => {
  test('the parts of a quote sum to its total, none is negative, and tax is within half a unit a line', () => {
    const taxOn = (paid: number, percent: number) => (paid * percent) / (included ? 100 + percent : 100);
    const expectNear = (tax: number, exact: number) => expect(Math.abs(tax - exact)).toBeLessThan(0.50001);
    const [charged, unused] = included
      ? (['includedTax', 'tax'] as const)
      : (['tax', 'includedTax'] as const);

    const property = fc.property(sales(currency, included), ({ quote, basket, percents, taxesShipping }) => {
      const { lines, discounts, totals } = quote;
      const paidFor = lines.map((line) => line.subtotal - line.promotion - line.discountShare);
      const waived = total(discounts.map((each) => (each.type === 'free_shipping' ? each.amount : 0)));
      const shipping = totals.fulfillment - waived;
      const figures = [
        ...Object.values(totals),
        ...paidFor,
        shipping,
        ...discounts.flatMap(({ shares }) => shares),
      ];
      expect(figures.filter((figure) => !Number.isSafeInteger(figure) || figure < 0)).toEqual([]);

      expect(totals.subtotal).toBe(total(basket.map(({ price, quantity }) => price * quantity)));
      expect(totals.discount).toBe(total(discounts.map((each) => each.amount)));
      expect(totals.discount).toBe(total(lines.map((line) => line.discountShare)) + waived);
      expect(totals.total).toBe(total(paidFor) + shipping + totals.tax);
      expect(totals[unused]).toBe(0);
      basket.forEach(({ taxClass }, index) =>
        expectNear(lines[index]?.[charged] ?? NaN, taxOn(paidFor[index] ?? NaN, percents[taxClass])),
      );
      const onShipping = totals[charged] - total(lines.map((line) => line[charged]));
      expectNear(onShipping, taxOn(shipping, taxesShipping ? percents.standard : 0));
    });
    fc.assert(property, RUNS);
  });

  test('what is refunded, pending and left sums to the total, whatever fails or is retried', () => {
    const paid = sales(currency, included).filter(({ quote }) => quote.totals.total > 0);
    const property = fc.property(paid, fc.array(step, { maxLength: 25, size: 'max' }), ({ quote }, steps) => {
      const sale = new RefundedOrder(quote);
      const whole = quote.totals.total;
      for (const { kind, percent, pick } of steps) {
        const left = whole - sale.sumOf('pending') - sale.sumOf('succeeded');
        if (kind === 'refund' || kind === 'refund rest') {
          const asked = kind === 'refund' ? Math.ceil((whole * percent) / 100) : undefined;
          const isTaken = sale.take(applyChange(sale.order, { kind: 'refund', amount: asked }, NOW));
          expect(isTaken).toBe((asked ?? 1) <= left);
        } else if (kind === 'ship' || kind === 'cancel') sale.take(applyChange(sale.order, { kind }, NOW));
        else if (kind === 'retry') sale.retry();
        else sale.settle(pick, kind === 'fail' ? 'failed' : 'succeeded');

        expect(refunded(sale.order)).toBe(sale.sumOf('succeeded'));
        expect(sale.sumOf('succeeded') + sale.sumOf('pending') + refundable(sale.order)).toBe(whole);
        expect(sale.order.refunds.filter((refund) => refund.amount < 1)).toEqual([]);
      }
    });
    fc.assert(property, { ...RUNS, numRuns: 100 });
  });
});

import { availableUnits, priceAt, type Stocked } from '../catalog/product.ts';
import { type CheckoutRequest, emailOf, type Item } from '../checkout/checkout.ts';
import type { PricingRules } from '../config/pricing-schema.ts';
import { type Amount, sum } from '../money/arithmetic.ts';
import { unitTerms } from '../promotions/floor.ts';
import { builtInSystems } from '../systems/built-in.ts';
import type { BuiltInSystems, ShippingQuestion } from '../systems/interfaces.ts';
import { faultIn, placeProblems } from './address-check.ts';
import { discountGoods, discountShipping, screenCodes } from './discounts.ts';
import { type Area, destinationOf } from './places.ts';
import {
  DIGITAL_OPTION_ID,
  type FulfillmentOption,
  type Line,
  type Offer,
  type Problem,
  type Quote,
} from './quote.ts';
import { chooseShipping, type ShippingChoice } from './shipping.ts';
import { asTax } from './tax.ts';

const DIGITAL_OPTION: FulfillmentOption = {
  id: DIGITAL_OPTION_ID,
  type: 'digital',
  title: 'Digital delivery',
  price: 0,
};
const NOTHING_TO_SHIP: ShippingChoice = { options: [], problems: [] };
/** Only ever beside a problem, so that a total without its tax cannot be paid. */
const NO_TAX_YET = { lines: [], shipping: 0 };

export interface PricedItem extends Item {
  product: Stocked;
  /** Other variants of its family that can be bought, to name when this one cannot. */
  siblingsInStock?: string[];
}

/** Everything that pricing reads from outside the request. */
export interface PricingFacts {
  items: PricedItem[];
  offers?: Offer[];
  usedUpCodes: ReadonlySet<string>;
  now: number;
  /** Who quotes shipping and tax, if not the shop's rules. */
  systems?: BuiltInSystems;
}

/** Prices a request: goods, then promotions, then codes, then shipping, then tax on what is left. */
export function price(rules: PricingRules, request: CheckoutRequest, facts: PricingFacts): Quote {
  const { offers, now, systems = builtInSystems(rules) } = facts;
  const priced = facts.items.map((item) => {
    const unitPrice = priceAt(item.product, now);
    const offer = offers?.find(({ productId }) => productId === item.product.id);
    const unit = unitTerms(rules, item.product, unitPrice, offer?.percent);
    const { quantity } = item;
    return {
      ...item,
      unitPrice,
      subtotal: unitPrice * quantity,
      promotion: unit.promotion * quantity,
      floor: unit.floor * quantity,
    };
  });
  const subtotal = sum(priced, (item) => item.subtotal);
  const promotion = sum(priced, (item) => item.promotion);

  const codes = screenCodes(rules.discounts, request.discountCodes ?? [], { ...facts, subtotal });
  const onGoods = discountGoods(
    codes.accepted,
    priced.map((item) => item.subtotal - item.promotion),
    priced.map((item) => item.floor),
  );
  const items = priced.map((item, index) => {
    const discountShare = sum(onGoods, ({ shares }) => shares[index] ?? 0);
    return { ...item, discountShare, amount: item.subtotal - item.promotion - discountShare };
  });

  const physical = items.filter(({ product }) => !product.digital);
  const shipping =
    physical.length > 0
      ? chooseShipping(systems.shipping(parcelOf(physical, request, rules)), request, now)
      : NOTHING_TO_SHIP;
  const fulfillment = shipping.selected?.price ?? 0;
  const discounts = discountShipping(onGoods, fulfillment);
  const discount = sum(discounts, ({ amount }) => amount);

  const taxedAt = taxAddress(request, shipping, physical.length > 0);
  const destination = destinationOf(taxedAt?.address);
  const addressProblems = [
    ...(taxedAt ? placeProblems(taxedAt.field, taxedAt.address, areasIn(rules)) : []),
    ...shipping.problems,
  ];
  const isTooSoonForTax = items.length === 0 || (!destination && addressProblems.length > 0);
  const taxed = isTooSoonForTax
    ? NO_TAX_YET
    : systems.tax({
        currency: rules.currency,
        taxIncluded: rules.tax.included,
        destination,
        lines: items.map(({ product: { id, sku, taxClass }, quantity, amount }) => ({
          productId: id,
          sku,
          taxClass,
          quantity,
          amount,
        })),
        shipping: fulfillment - (discount - sum(items, (item) => item.discountShare)),
      });
  if ('needs' in taxed && addressProblems.length === 0)
    addressProblems.push(faultIn(taxedAt?.field ?? 'address', taxedAt?.address ?? {}, taxed.needs));
  const owed = 'needs' in taxed ? NO_TAX_YET : taxed;

  const lines = items.map(
    ({ product, lineId, quantity, unitPrice, subtotal, promotion, discountShare }, index): Line => ({
      id: lineId ?? `li_${index + 1}`,
      productId: product.id,
      sku: product.sku,
      title: product.title,
      imageUrl: product.imageUrl,
      digital: product.digital,
      quantity,
      unitPrice,
      subtotal,
      promotion,
      discountShare,
      ...asTax(rules.tax, owed.lines[index]),
    }),
  );
  const taxes = [...lines, asTax(rules.tax, owed.shipping)];
  const tax = sum(taxes, (each) => each.tax);
  const includedTax = sum(taxes, (each) => each.includedTax);
  const total = subtotal - promotion - discount + fulfillment + tax;

  const hasDigital = physical.length < items.length;
  const problems = [
    ...stockProblems(facts.items),
    ...facts.items.flatMap(fractionProblems),
    ...addressProblems,
    ...(hasDigital && !emailOf(request) ? [NO_EMAIL] : []),
  ];
  if (total === 0 && problems.length === 0) problems.push(lines.length === 0 ? NO_ITEMS : NOTHING_TO_PAY);

  return {
    currency: rules.currency,
    lines,
    options: hasDigital ? [...shipping.options, DIGITAL_OPTION] : shipping.options,
    selectedOptionId: shipping.selected?.id,
    offers,
    discounts,
    rejectedCodes: codes.rejected,
    totals: { subtotal, promotion, discount, fulfillment, tax, includedTax, total },
    problems,
    quotedAt: now,
  };
}

const NO_EMAIL: Problem = {
  code: 'missing',
  subject: { field: 'email' },
  text: 'An email address is needed for digital goods.',
};
const NO_ITEMS: Problem = {
  code: 'missing',
  subject: { field: 'items' },
  text: 'At least one item is needed.',
};
const NOTHING_TO_PAY: Problem = {
  code: 'invalid',
  subject: { field: 'items' },
  text: 'The total is zero, and every order needs a payment.',
};

function parcelOf(
  physical: (PricedItem & { amount: Amount })[],
  { address }: CheckoutRequest,
  { currency }: PricingRules,
): ShippingQuestion {
  return {
    currency,
    destination: destinationOf(address),
    items: physical.map(({ product: { id, sku }, quantity }) => ({ productId: id, sku, quantity })),
    value: sum(physical, ({ amount }) => amount),
    weightGrams: sum(physical, ({ product, quantity }) => (product.weightGrams ?? 0) * quantity),
  };
}

/** Goods are taxed where the buyer gets them. Digital goods with no such address are taxed at the billing one. */
function taxAddress(
  { address, billingAddress }: CheckoutRequest,
  { selected }: ShippingChoice,
  hasPhysical: boolean,
): { field: 'address' | 'billingAddress'; address: NonNullable<CheckoutRequest['address']> } | undefined {
  const receivedAt = selected?.location ?? address;
  if (receivedAt) return { field: 'address', address: receivedAt };
  return billingAddress && !hasPhysical ? { field: 'billingAddress', address: billingAddress } : undefined;
}

function areasIn({ tax, shipping }: PricingRules): Area[] {
  return [...tax.rates, ...shipping.notServed, ...shipping.options.flatMap((option) => option.to ?? [])];
}

function stockProblems(items: readonly PricedItem[]): Problem[] {
  const wanted = new Map<string, number>();
  return items.flatMap(({ product, quantity, siblingsInStock = [] }, index): Problem[] => {
    // Two lines of one product draw on the same stock.
    const units = (wanted.get(product.id) ?? 0) + quantity;
    wanted.set(product.id, units);
    const available = availableUnits(product);
    if (units <= available) return [];
    const shortage = available === 0 ? 'is out of stock' : `has only ${available} in stock`;
    const instead = siblingsInStock.length > 0 ? ` In stock instead: ${siblingsInStock.join(', ')}.` : '';
    const text = `${product.title} ${shortage}.${instead}`;
    return [{ code: 'out_of_stock', subject: { field: 'line', index }, text }];
  });
}

function fractionProblems({ product, fractionAsked }: PricedItem, index: number): Problem[] {
  if (fractionAsked === undefined) return [];
  const text = `${product.title} is sold in whole units, so ${fractionAsked} cannot be bought. Send a whole quantity.`;
  return [{ code: 'invalid', subject: { field: 'line', index }, text }];
}

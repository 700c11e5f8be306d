import { stringify } from 'yaml';
import type { Stocked } from '../../src/catalog/product.ts';
import type { Address, CheckoutRequest } from '../../src/checkout/checkout.ts';
import { parseShop } from '../../src/config/shop.ts';
import { price } from '../../src/pricing/price.ts';

export const NOW = Date.parse('2030-06-15T12:00:00Z');

/** Rules as a merchant writes them, through the real parser. */
export function shopWith(settings: object) {
  const links = { terms: 'https://shop.example/terms', privacy: 'https://shop.example/privacy' };
  const shipping = { options: [{ id: 'free', title: 'Free', price: 0 }] };
  return parseShop(
    stringify({ name: 'Test', currency: 'USD', links, tax: { rates: [] }, shipping, ...settings }),
  );
}

export function productWith(fields: Partial<Stocked>): Stocked {
  const flags = { active: true, digital: false, backorder: false };
  return {
    kind: 'plain',
    id: 'item',
    title: 'Item',
    price: 10_000,
    stock: null,
    reserved: 0,
    taxClass: 'standard',
    ...flags,
    ...fields,
  };
}

/** `US/CA/95814` is a whole address there. */
export function addressAt(place: string): Address {
  const [country, region, postalCode] = place.split('/');
  return { name: 'Test Buyer', lineOne: '1 Example Street', city: 'Example', country, region, postalCode };
}

export type Basket = (Partial<Stocked> & { quantity?: number })[];

export function quoteFor(
  shop: ReturnType<typeof shopWith>,
  basket: Basket,
  place = 'US/CA/95814',
  request: Partial<CheckoutRequest> = {},
) {
  const items = basket.map(({ quantity = 1, ...fields }, index) => {
    const product = productWith({ id: `item-${index}`, ...fields });
    return { productId: product.id, quantity, product };
  });
  const asked = {
    items,
    address: addressAt(place),
    buyer: { email: 'buyer@example.com' },
    preselectShipping: true,
  };
  return price(shop, { ...asked, ...request }, { items, usedUpCodes: new Set(['SPENT']), now: NOW });
}

import assert from 'node:assert/strict';
import { ToolRefusal } from '../agents/tools/tool.ts';
import { randomId } from '../secrets/tokens.ts';
import {
  type ShopperSession,
  SignInRequired,
  type StorefrontBackend,
  Unavailable,
} from '../storefront/backend.ts';
import * as records from '../storefront/records.ts';
import { type ContractRule, lowest, refuses, rulesOf } from './rule.ts';

export interface StorefrontSamples {
  /** A family with a variant that is sold out, and one with three units or more. */
  familyId: string;
  /** A customer who has an order. Without one, the rule on other customers' orders is left out. */
  customerId?: string;
  /** Where the shop delivers. The default is the US. */
  destination?: records.Destination;
}

/** What every `StorefrontBackend` must do. The rules fill carts of their own, and buy nothing. */
export function storefrontContract(backend: StorefrontBackend, samples: StorefrontSamples): ContractRule[] {
  const { familyId, customerId, destination = { country: 'US' } } = samples;
  const sessionOf = (customer?: string): ShopperSession => ({
    id: randomId('ses'),
    caller: 'contract',
    channel: 'mcp',
    customerId: customer,
  });
  const linesOf = (cart: records.CartRecord): [string, number][] =>
    records.cartSchema.parse(cart).lines.map((line) => [line.product_id, line.quantity]);

  async function family(): Promise<records.ProductDetails & { variants: records.VariantRow[] }> {
    const found = await backend.getProductDetails(sessionOf(), familyId);
    assert(found?.variants?.length, `${familyId} must be a family with variants`);
    return { ...records.detailsSchema.parse(found), variants: found.variants };
  }

  async function variant(inStock: boolean): Promise<records.VariantRow> {
    const found = (await family()).variants.find((row) => row.in_stock === inStock);
    assert(found, `${familyId} must have a variant that is ${inStock ? 'in stock' : 'sold out'}`);
    return found;
  }

  async function filledCart(): Promise<{ session: ShopperSession; productId: string }> {
    const [session, productId] = [sessionOf(), (await variant(true)).product_id];
    await backend.addToCart(session, { productId, quantity: 1 });
    return { session, productId };
  }

  return rulesOf({
    async 'search finds a family, and can filter by an option value'() {
      const { title } = await family();
      const { option_values: options, product_id: variantId } = await variant(true);
      const find = async (filter?: Record<string, string>): Promise<string[]> => {
        const query = { query: title, options: filter, limit: 12, offset: 0 };
        const page = records.searchPageSchema.parse(await backend.searchProducts(sessionOf(), query));
        return page.products.map((product) => product.product_id);
      };
      const isIt = (id: string): boolean => id === familyId || id === variantId;
      const unsold = Object.fromEntries(Object.keys(options).map((name) => [name, randomId('none')]));
      assert((await find()).includes(familyId), 'its title does not find it');
      assert((await find(options)).some(isIt), "a variant's option values do not find it");
      assert(!(await find(unsold)).some(isIt), 'an option value that it lacks finds it');
    },

    async 'each variant has its own id, and one value for each option'() {
      const { options = {}, variants } = await family();
      const ids = [familyId, ...variants.map((row) => row.product_id)];
      assert.equal(new Set(ids).size, ids.length, 'an id is used twice');
      for (const { option_values: values } of variants) {
        assert.deepEqual(Object.keys(values).sort(), Object.keys(options).sort());
        for (const [name, value] of Object.entries(values))
          assert(options[name]?.includes(value), `the family does not list ${name} ${value}`);
      }
    },

    async "a family's price is its lowest in stock, and it is in stock while any variant is"() {
      const { price, in_stock: inStock, variants } = await family();
      assert.equal(Number(price), lowest(variants.filter((row) => row.in_stock)));
      assert.equal(inStock, true);
    },

    async "a variant's details name its family, and an unknown id has none"() {
      const row = await variant(true);
      const details = records.detailsSchema.parse(
        await backend.getProductDetails(sessionOf(), row.product_id),
      );
      assert.deepEqual(
        [details.variant_of, details.option_values, details.price],
        [familyId, row.option_values, row.price],
      );
      assert.equal(await backend.getProductDetails(sessionOf(), randomId('none')), undefined);
    },

    async 'the cart adds to a line, sets it and removes it'() {
      const { session, productId } = await filledCart();
      assert.deepEqual(linesOf(await backend.addToCart(session, { productId, quantity: 2 })), [
        [productId, 3],
      ]);
      assert.deepEqual(linesOf(await backend.updateCartItem(session, { productId, quantity: 2 })), [
        [productId, 2],
      ]);
      assert.deepEqual(linesOf(await backend.getCart(session)), [[productId, 2]]);
      assert.deepEqual(linesOf(await backend.removeFromCart(session, productId)), []);
    },

    async 'a write that is repeated with its key changes nothing more'() {
      const { session, productId } = await filledCart();
      const write = { productId, quantity: 1, key: randomId('key') };
      await backend.addToCart(session, write);
      await backend.addToCart(session, write);
      assert.deepEqual(linesOf(await backend.getCart(session)), [[productId, 2]]);
    },

    async "a session does not see another's cart"() {
      await filledCart();
      assert.deepEqual(linesOf(await backend.getCart(sessionOf())), []);
    },

    async 'a family and a sold-out variant are refused, and nothing is written'() {
      const [session, { product_id: soldOut }] = [sessionOf(), await variant(false)];
      await refuses(() => backend.addToCart(session, { productId: familyId, quantity: 1 }), ToolRefusal);
      await refuses(() => backend.addToCart(session, { productId: soldOut, quantity: 1 }), Unavailable);
      assert.deepEqual(linesOf(await backend.getCart(session)), []);
    },

    async 'a cart has ways to be delivered, and policies can be searched'() {
      const { session } = await filledCart();
      records.fulfillmentOptionSchema
        .array()
        .min(1)
        .parse(await backend.getFulfillmentOptions(session, destination));
      records.policySchema.array().parse(await backend.searchPolicies(session, 'returns'));
    },

    async 'a guest is asked to sign in for orders and preferences'() {
      await refuses(() => backend.getOrders(sessionOf(), 5), SignInRequired);
      await refuses(() => backend.getOrder(sessionOf(), randomId('none')), SignInRequired);
      await refuses(() => backend.getPreferences(sessionOf()), SignInRequired);
    },

    ...(customerId && {
      async 'a customer sees their own order, and nobody else does'() {
        const [own, stranger] = [sessionOf(customerId), sessionOf(randomId('none'))];
        const [order] = records.orderSchema.array().parse(await backend.getOrders(own, 1));
        assert(order, `${customerId} must have an order`);
        assert.equal((await backend.getOrder(own, order.order_id))?.order_id, order.order_id);
        records.preferencesSchema.parse(await backend.getPreferences(own));
        assert.equal(await backend.getOrder(stranger, order.order_id), undefined);
        assert.deepEqual(await backend.getOrders(stranger, 5), []);
      },
    }),
  });
}

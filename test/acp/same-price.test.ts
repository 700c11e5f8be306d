import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { UCP_VERSIONS } from '../../src/access/ucp-settings.ts';
import { SAMPLE_BUYER } from '../../src/client/acp-buyer.ts';
import { ACP_VERSIONS, amountOf, VersionedBuyer } from '../support/acp-buyers.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { agentProfile, SHIPPING, startProfileHost, UcpRestBuyer } from '../support/ucp-buyers.ts';

// Three mugs at 14.00 and two pairs of socks at 12.50, to California: 7.25% on each line, and 4.99 to ship.
const CART = [
  { id: 'mug', quantity: 3 },
  { id: 'socks', quantity: 2 },
];
const PRICE = { subtotal: 6700, tax: 305 + 181, fulfillment: 499, total: 7685 };

let shop: DevShop, profiles: Awaited<ReturnType<typeof startProfileHost>>;
beforeAll(async () => {
  [shop, profiles] = await Promise.all([DevShop.start(), startProfileHost()]);
});
afterAll(async () => {
  profiles?.close();
  await shop?.close();
});

async function overAcp(version: string): Promise<Json> {
  const buyer = new VersionedBuyer(shop, version);
  const { body } = await buyer.post('', buyer.order(CART, buyer.address()));
  return (await buyer.pay(body)).body;
}

async function overUcp(version: string): Promise<Json> {
  const profileUrl = profiles.publish(agentProfile(version));
  const { key } = await shop.addAgent({ profile_url: profileUrl });
  const buyer = new UcpRestBuyer({ ...shop.info, agentKey: key, profileUrl, version });
  const line_items = CART.map(({ id, quantity }) => ({ item: { id }, quantity }));
  const session = await buyer.open('mug', { line_items, buyer: SAMPLE_BUYER, fulfillment: SHIPPING });
  return (await buyer.complete(session, await buyer.tokenize(session))).checkout;
}

test.each([
  ...ACP_VERSIONS.map((version) => ['ACP', version, overAcp] as const),
  ...UCP_VERSIONS.map((version) => ['UCP', version, overUcp] as const),
])('one cart costs the same, and is charged the same, in %s %s', async (_protocol, version, buy) => {
  const { id, status, totals } = await buy(version);
  const shown = Object.fromEntries(Object.keys(PRICE).map((type) => [type, amountOf(totals, type)]));
  expect([status, shown]).toEqual(['completed', PRICE]);
  expect(await shop.paymentsBecome(id, 'captured')).toMatchObject([{ amount: PRICE.total }]);
});

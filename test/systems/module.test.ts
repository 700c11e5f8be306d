import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS } from '../../src/client/acp-buyer.ts';
import { evertill, ROOT } from '../support/processes.ts';
import { DevShop, makeShopFolder } from '../support/shop.ts';

const MODULE = `
enum Verdict { Rejected = 'rejected' }
export const orders = async (): Promise<object> => ({ status: Verdict.Rejected, reason: 'Closed for the season' });
export function shipping({ destination }: { destination?: { region?: string } }): object {
  if (destination?.region === 'AK') throw new Error('The carrier is down');
  return { options: [{ id: 'van', title: 'Van', price: 700 }] };
}`;

let folder: string;
let shop: DevShop;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'evertill-module-'));
  const file = join(folder, 'systems.ts');
  await writeFile(file, MODULE);
  const systems = { tax: `${ROOT}examples/own-systems/tax.ts`, shipping: file, orders: file };
  shop = await DevShop.start({ systems, payments: { capture: 'on_shipment' } });
});
afterAll(() => Promise.all([shop?.close(), rm(folder, { recursive: true })]));

test("the example's TypeScript module decides some tax, and leaves the rest to shop.yaml", async () => {
  const [cheap, dear] = [await shop.addProduct({ price: 2000 }), await shop.addProduct({ price: 4000 })];
  expect((await shop.buy(cheap)).totals).toMatchObject({ tax: 0, fulfillment: 700 });
  expect((await shop.buy(dear)).totals).toMatchObject({ tax: 290, total: 4990 });
});

test('a rejected order that was not captured is voided and restocked', async () => {
  const item = await shop.addProduct();
  const order = await shop.buy(item, 3);
  await shop.paymentsBecome(order.checkout_session_id, 'voided');
  expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
});

test('a module that throws opens no checkout with free shipping', async () => {
  const fulfillment_details = { address: { ...SAMPLE_ADDRESS, state: 'AK' } };
  const { status } = await shop.buyer.create({ items: [{ id: 'mug', quantity: 1 }], fulfillment_details });
  expect(status).toBe(503);
});

test.each([
  [{ tax: './missing.ts' }, /Cannot load .*shop.missing\.ts, which systems\.tax names/],
  [{ orders: `${ROOT}examples/own-systems/tax.ts` }, /must export a function called orders/],
  [{ tax: 'http://127.0.0.1:1/tax' }, /EVERTILL_HOOK_SECRETS is not set, and systems\.tax needs it/],
])('%j stops the start, with its cause', async (systems, message) => {
  const own = await makeShopFolder({ systems });
  const ended = await evertill(['dev', '--shop', `${own}/shop`, '--data', `${own}/data`, '--port', '0']);
  await rm(own, { recursive: true });
  expect([ended.code, ended.stderr]).toEqual([1, expect.stringMatching(message)]);
});

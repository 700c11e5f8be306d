// Keeps a data folder of this version, with open and finished work, for open.test.ts.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { eventually, ROOT } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop } from '../support/shop.ts';
import { RELEASES, settingsFor } from './settings.ts';

const { version } = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8'));
const folder = join(RELEASES, version);
if (existsSync(folder)) throw new Error(`${version} has its fixture, which is never recorded again.`);

const receiver = await startReceiver();
const shop = await DevShop.start(settingsFor(receiver.url));
const item = await shop.addProduct({ stock: 10 }, 'kept');

const refunded = await shop.buy(item);
await shop.paymentsBecome(refunded.checkout_session_id, 'captured');
await shop.admin.post(`/orders/${refunded.id}/ship`);
await shop.admin.post(`/orders/${refunded.id}/refund`, { amount: 500 }, 'refund');
await eventually(() => receiver.accepted(refunded.checkout_session_id).length >= 3);

receiver.answer = () => 503;
const unnotified = await shop.buy(item);
await eventually(() => receiver.requests.filter(({ status }) => status === 503).length >= 2);

const request = { items: [{ id: item, quantity: 1 }] };
const { body: created } = await shop.buyer.create(request, 'create');
const { session: challenged, token } = await shop.challenged(item);
const work = {
  item,
  refunded: (await shop.ordersOf(refunded.checkout_session_id))[0],
  unnotified: unnotified.checkout_session_id,
  open: { request, key: 'create', answer: created },
  challenged: { id: challenged.id, token },
};
await shop.server.stop();

await mkdir(join(folder, 'data'), { recursive: true });
await writeFile(join(folder, 'work.json'), `${JSON.stringify(work, null, 2)}\n`);
await copyFile(join(shop.data, 'secrets.json'), join(folder, 'data', 'secrets.json'));
for (const name of await readdir(shop.data)) {
  if (name.endsWith('.db')) await new Sqlite(join(shop.data, name)).backup(join(folder, 'data', name));
}
await shop.close();
process.exit();

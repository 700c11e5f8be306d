import { join } from 'node:path';
import { openShopDatabase } from '../../src/db/shop-database.ts';
import { openSqlite } from '../../src/db/sqlite.ts';
import { readSecrets } from '../../src/dev/data-folder.ts';
import { sandboxSchema } from '../../src/sandbox-psp/schema.ts';
import { eventually } from '../../test/support/processes.ts';
import { startReceiver } from '../../test/support/receiver.ts';
import type { DevShop } from '../../test/support/shop.ts';
import { generatedId } from '../import.ts';
import { writeHistory } from './history.ts';
import { ok } from './timings.ts';

const BUSY_AGENTS = 10;

export interface LargeShop {
  shop: DevShop;
  /** The file that its catalog came from. */
  catalog: string;
  variants: number;
  /** Of the one real purchase, which has a workflow. */
  orderId: string;
  checkoutId: string;
  idleAgentId: string;
}

/** Makes one purchase, stops the shop, and copies that purchase. */
export async function fill(
  shop: DevShop,
  catalog: string,
  variants: number,
  orders: number,
): Promise<LargeShop> {
  const { buyer } = await shop.addAgent({ webhook_url: (await startReceiver()).url });
  const { id: orderId, checkout_session_id: checkoutId } = await shop.buy(generatedId(0), 1, buyer);
  // The webhook follows the capture.
  await eventually(async () => (await ok(shop.admin.get('/webhooks?status=pending'))).data.length === 0);
  const agentIds: string[] = [];
  while (agentIds.length < BUSY_AGENTS) agentIds.push((await shop.addAgent()).id);
  const { id: idleAgentId } = await shop.addAgent();
  await shop.server.stop('SIGTERM');

  const { secret } = await readSecrets(shop.data);
  const database = await openShopDatabase(shop.data);
  const psp = await openSqlite(join(shop.data, 'psp.db'), [sandboxSchema]);
  await writeHistory(database, psp, { checkoutId, orders, variants, agentIds, secret });
  await database.transaction((sql) => sql`UPDATE products SET stock = 3 WHERE id LIKE 'shirt-%99--%'`);
  await Promise.all([database.close(), psp.close()]);
  return { shop, catalog, variants, orderId, checkoutId, idleAgentId };
}

import { randomUUID } from 'node:crypto';
import { JsonClient } from '../../src/client/http.ts';
import { TRANSPORTS } from '../../test/support/ucp-buyers.ts';
import { startProfileHost } from '../../test/support/ucp-profiles.ts';
import { generatedId } from '../import.ts';
import { acpDesign, ucpDesign } from '../shop-designs.ts';
import type { LargeShop } from './large-shop.ts';
import { ok, type Timings } from './timings.ts';

const MS_OF_PURCHASES = 3000;

/** What a buying agent calls, with 1 line and with 100. */
export async function timeProtocols({ shop }: LargeShop, timings: Timings) {
  const agent = new JsonClient(shop.info.url, shop.info.agentKey, { 'API-Version': '2026-04-17' });
  const ucp = await shop.addUcpBuyer(await startProfileHost(), '2026-08-25', 'rest');
  const post = (path: string, body: object) => ok(agent.post(path, body, randomUUID()));

  for (const lines of [1, 100]) {
    const ids = Array.from({ length: lines }, (_, line) => generatedId(line));
    const designs = [await acpDesign('ACP', shop, () => ids)];
    for (const by of TRANSPORTS) designs.push(await ucpDesign(`UCP ${by}`, shop, () => ids, by));
    for (const design of designs) {
      await timings.rounds(
        (timed) => design.purchase((step, work) => timed(`${design.name} ${step}, ${lines}`, work)),
        MS_OF_PURCHASES,
      );
      await design.drained();
    }

    const items = ids.map((id) => ({ id, quantity: 1 }));
    const line_items = ids.map((id) => ({ item: { id }, quantity: 1 }));
    await timings.rounds(async (timed) => {
      const step = <Result>(name: string, work: () => Promise<Result>) => timed(`${name}, ${lines}`, work);
      const { id } = await ok(shop.buyer.create({ items }));
      await step('ACP get', () => ok(shop.buyer.get(id)));
      await step('Recommendations', () => post('/recommendations', { checkout_session_id: id }));
      await step('ACP cancel', () => ok(shop.buyer.cancel(id)));

      const send = (operation: string, request: object) =>
        step(`UCP ${operation}`, () => ok(ucp.send(operation, { ...request, key: randomUUID() })));
      const cart = await send('create_cart', { body: { line_items } });
      await send('get_cart', { id: cart.id });
      await send('update_cart', { id: cart.id, body: { line_items } });
      await send('cancel_cart', { id: cart.id });
      await send('lookup_catalog', { body: { ids } });
    }, MS_OF_PURCHASES);
  }
  await timings.repeat('UCP search_catalog', () =>
    ok(ucp.send('search_catalog', { body: { query: 'navy shirt' } })),
  );
  for (const path of ['/.well-known/ucp', '/.well-known/acp.json', '/readyz'])
    await timings.repeat(path, () => ok(agent.get(path)));
}

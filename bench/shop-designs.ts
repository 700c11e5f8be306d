import { SAMPLE_ADDRESS, type Session } from '../src/client/acp-buyer.ts';
import type { Reply } from '../src/client/http.ts';
import { eventually } from '../test/support/processes.ts';
import { startReceiver } from '../test/support/receiver.ts';
import type { ShopClient } from '../test/support/shop.ts';
import type { Transport } from '../test/support/ucp-buyers.ts';
import { startProfileHost } from '../test/support/ucp-profiles.ts';
import type { Design, Step, Timed } from './measure.ts';

/** Gives the product ids of the next purchase. */
export type Basket = () => string[];

/** A design whose run ends with its last webhook. That is sent after the capture, so this waits for both. */
async function untilNotified(
  name: string,
  buyerFor: (webhookUrl: string) => Promise<(timed: Timed) => Promise<void>>,
): Promise<Design> {
  const receiver = await startReceiver();
  const buy = await buyerFor(receiver.url);
  let orders = 0;
  return {
    name,
    async purchase(timed) {
      await buy(timed);
      orders++;
    },
    async drained() {
      await eventually(() => receiver.requests.length >= orders);
      orders -= receiver.requests.splice(0).length;
    },
  };
}

export function acpDesign(name: string, shop: ShopClient, basket: Basket) {
  return untilNotified(name, async (webhook_url) => {
    const { buyer } = await shop.addAgent({ webhook_url });
    return async (timed) => {
      const step = async (name: Step, send: () => Promise<Reply<Session>>) => {
        const { status, body } = await timed(name, send);
        if (status >= 300) throw new Error(`${name} answered ${status}: ${JSON.stringify(body)}`);
        return body;
      };
      const items = basket().map((id) => ({ id, quantity: 1 }));
      const { id } = await step('create', () => buyer.create({ items }));
      const ready = await step('update', () =>
        buyer.update(id, { fulfillment_details: { address: SAMPLE_ADDRESS } }),
      );
      const token = await buyer.tokenize(ready);
      const paid = await step('complete', () => buyer.complete(id, token));
      if (paid.status !== 'completed') throw new Error(`A purchase failed: ${JSON.stringify(paid)}`);
    };
  });
}

export function ucpDesign(name: string, shop: ShopClient, basket: Basket, by: Transport) {
  return untilNotified(name, async (webhookUrl) => {
    const buyer = await shop.addUcpBuyer(await startProfileHost(), '2026-08-25', by, { webhookUrl });
    return async (timed) => {
      const line_items = basket().map((id) => ({ item: { id }, quantity: 1 }));
      const opened = await timed('create', () => buyer.open('', { line_items }));
      const ready = await timed('update', () => buyer.addAddress(opened));
      const token = await buyer.tokenize(ready);
      const paid = await timed('complete', () => buyer.complete(ready, token));
      if (paid.state !== 'completed') throw new Error(`A purchase failed: ${JSON.stringify(paid.checkout)}`);
    };
  });
}

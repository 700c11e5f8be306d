import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { passedAuthentication, SAMPLE_ADDRESS } from '../../src/client/acp-buyer.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop } from '../support/shop.ts';
import { RELEASES, settingsFor } from './settings.ts';

const versions = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

test.each(versions)('the data folder of %s opens whole, and its open work finishes', async (version) => {
  const work = JSON.parse(readFileSync(join(RELEASES, version, 'work.json'), 'utf8'));
  const receiver = await startReceiver();
  const data = join(RELEASES, version, 'data');
  const shop = await DevShop.start(settingsFor(receiver.url), { DATABASE_URL: '' }, data);
  const { buyer } = shop;
  try {
    expect(await shop.stockOf(work.item)).toEqual({ stock: 8, reserved: 1 });
    expect(await shop.ordersOf(work.refunded.checkout_session_id)).toMatchObject([work.refunded]);
    expect((await buyer.create(work.open.request, work.open.key)).body).toMatchObject({
      id: work.open.answer.id,
      totals: work.open.answer.totals,
    });

    const { id } = work.open.answer;
    const { body: ready } = await buyer.update(id, { fulfillment_details: { address: SAMPLE_ADDRESS } });
    await buyer.complete(id, await buyer.tokenize(ready));
    await buyer.complete(work.challenged.id, work.challenged.token, {
      authentication_result: passedAuthentication(),
    });
    for (const checkoutId of [id, work.challenged.id, work.unnotified]) {
      await shop.paymentsBecome(checkoutId, 'captured');
      await eventually(() => receiver.accepted(checkoutId).length > 0);
    }

    expect((await shop.admin.post(`/orders/${work.refunded.id}/refund`)).status).toBe(200);
    await shop.paymentsBecome(work.refunded.checkout_session_id, 'refunded');
    expect(await shop.stockOf(work.item)).toEqual({ stock: 6, reserved: 0 });
  } finally {
    receiver.close();
    await shop.close();
  }
});

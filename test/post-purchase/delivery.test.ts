import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startSmtp } from '../mail/smtp.ts';
import { startModel } from '../support/model-stand-in.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json } from '../support/shop.ts';

const SECRET = 's'.repeat(32);
const TRACKING = 'https://carrier.example/1Z';
const [receiver, smtp, model] = [await startReceiver(), await startSmtp(), await startModel()];
let shop: DevShop;

beforeAll(async () => {
  const settings = {
    mail: { from: 'orders@shop.example', confirmations: 'all' },
    postPurchase: {
      companyName: 'Tienda',
      tone: 'casual',
      language: 'es',
      webhookUrl: receiver.url,
      waitForModel: '30s',
    },
    agents: { models: [{ ...model.settings, tasks: ['post_purchase'] }], demoMode: true },
  };
  shop = await DevShop.start(settings, { SMTP_URL: smtp.url, EVERTILL_ORDER_WEBHOOK_SECRETS: SECRET });
});
afterAll(async () => {
  await shop.close();
  for (const server of [receiver, smtp, model]) await server.close();
});

test("each stage gives one webhook and one email, and a model's foreign link gives way to the template", async () => {
  model.answer = ({ facts: { stage, keyword } }) => {
    const body = `¡Genial, {order} ${keyword}! {link} ${stage === 'shipped' ? 'https://evil.example' : ''}`;
    return { json: { subject: `Pedido ${keyword}`, body } };
  };
  const { id, checkout_session_id } = await shop.buy(await shop.addProduct());
  const act = (step: string, body = {}) => shop.admin.post<Json>(`/orders/${id}/${step}`, body);
  expect((await act('out_for_delivery')).body.code).toBe('nothing_in_transit');
  await act('ship', { tracking_url: TRACKING });
  await act('out_for_delivery');
  expect((await act('out_for_delivery')).body.shipments[0].out_for_delivery_at).toMatch(/^20/);
  await shop.admin.post(`/orders/${id}/refund`, { amount: 100 }, 'refund');
  await act('deliver');

  await eventually(() => receiver.requests.length >= 4 && smtp.received.length >= 4);
  const messages = receiver.requests.map(({ body }) => body);
  expect(messages.map(({ status }) => status)).toEqual([
    'confirmed',
    'shipped',
    'out_for_delivery',
    'delivered',
  ]);
  const subjects = [
    'Pedido confirmado',
    'El pedido de Tienda ha sido enviado',
    'Pedido en reparto',
    'Pedido entregado',
  ];
  expect(messages.map(({ subject }) => subject)).toEqual(subjects);
  expect(smtp.received.map(({ mail }) => mail.subject)).toEqual(subjects);
  expect(messages[2].message).toContain(`¡Genial, ${id} en reparto! ${TRACKING}`);
  expect(smtp.received[0].mail.text).toMatch(/Genial[^]*Total: [^]*Tienda/);
  expect(JSON.stringify(messages)).not.toContain('evil');
  expect(JSON.stringify(model.requests)).not.toMatch(/ord_|buyer@/);

  const [{ raw, headers }] = receiver.requests;
  const [, time, signature] = /^t=(\d+),v1=(\w+)$/.exec(String(headers['evertill-signature'])) ?? [];
  expect(signature).toBe(createHmac('sha256', SECRET).update(`${time}.${raw}`).digest('hex'));

  const { data } = (await shop.admin.get<Json>(`/runs?agent=post_purchase&subject=${checkout_session_id}`))
    .body;
  expect(data.flatMap(({ steps }: Json) => steps).map(({ demo_mode }: Json) => demo_mode)).toContainEqual({
    label: expect.stringContaining('demos only'),
    raw_output: expect.stringContaining('Genial'),
  });
});

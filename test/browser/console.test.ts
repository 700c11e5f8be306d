import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS, SAMPLE_BUYER, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { sum } from '../../src/money/arithmetic.ts';
import { launchBrowser } from '../support/browser.ts';
import { startModel } from '../support/model-stand-in.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { press, reads, Visitor } from './console-driver.ts';

// One shop, which fills as the tests go: the first ones see it empty and the last ones full.

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

let shop: DevShop, operator: Visitor, page: Visitor['page'], browser, model, receiver;

beforeAll(async () => {
  [model, receiver] = await Promise.all([startModel(), startReceiver()]);
  [shop, browser] = await Promise.all([
    DevShop.start({
      agents: { models: [{ ...model.settings, tasks: ['merchant', 'research'] }] },
      promotions: { enabled: true },
      webhooks: { firstRetryAfter: '100ms', retryFor: '300ms' },
    }),
    launchBrowser(),
  ]);
  operator = await Visitor.of(shop, browser);
  ({ page } = operator);
  await page.goto(shop.info.consoleUrl);
});
afterEach(() => expect(operator.errors.splice(0)).toEqual([]));
afterAll(async () => {
  await browser.close();
  await Promise.all([shop.close(), model.close(), receiver.close()]);
});

/** Drives the inspector's buyer as far as the card's verdict. Returns the checkout's id. */
async function payInInspector(protocol: string, card: string) {
  await operator.visit('/inspector');
  const buyer = operator.region('Buyer');
  await page.getByRole('radio', { name: protocol }).check();
  await page.getByLabel('Message to the agent').fill('find some t-shirts');
  await page.keyboard.press('Enter');
  await press(buyer.getByRole('article', { name: 'Classic T-Shirt' }), 'Buy');
  await buyer.getByRole('radio', { name: /Express/ }).click();
  await buyer.getByRole('radio', { name: /Express/, checked: true }).waitFor();
  await buyer.getByLabel('Test card').selectOption(card);
  await press(buyer, /^Pay/);
  return followed();
}

const followed = () => eventually(() => new URL(page.url()).searchParams.get('checkout')) as Promise<string>;

async function refundable(productId?: string) {
  const order = await shop.buy(productId ?? (await shop.addProduct()));
  await shop.paymentsBecome(order.checkout_session_id, 'captured');
  await operator.visit(`/orders/${order.id}`);
  return order;
}

async function refundsOf({ id }) {
  return (await shop.admin.get(`/orders/${id}`)).body.refunds.map(({ amount }) => amount);
}

test('every page of a new shop says that it is empty', async () => {
  const pages = {
    '/inspector': 'No requests yet',
    '/': 'No checkouts in the last 24 hours',
    '/attention': 'Nothing needs attention',
    '/orders': 'No orders yet',
    '/checkouts': 'No checkouts yet',
    '/risk': 'No decisions yet',
    '/assistant': 'Ask about your shop',
  };
  for (const [path, text] of Object.entries(pages)) {
    await page.locator(`nav a[href="/console${path}"]`).click();
    await operator.audit(`empty-${path.slice(1) || 'overview'}`, text);
  }
});

describe('the inspector', () => {
  test('buys over ACP, shows the requests without the buyer, and copies one as curl that works', async () => {
    const id = await payInInspector('ACP', 'approved');
    await reads(page, 'The order is placed');
    const [order] = await shop.ordersOf(id);
    expect(order).toMatchObject({ protocol: expect.stringMatching(/^acp/), totals: { fulfillment: 1499 } });
    await shop.paymentsBecome(id, 'captured');

    const requests = operator.region('Requests');
    await reads(requests, '/complete');
    await reads(operator.region('Agent traces'), 'Risk: ');
    await operator.audit('inspector', 'Promotion');
    await requests.getByRole('radio', { name: 'Request' }).check();
    await reads(requests, '"payment_data"');
    expect(await requests.innerText()).not.toMatch(/buyer@example|vt_|Bearer/);

    await shop.buyer.get(id);
    await reads(requests, 'GET');
    await press(requests, 'Copy as curl');
    const curl = await eventually(() => page.evaluate<string>('navigator.clipboard.readText()'));
    const env = { PATH: process.env.PATH, AGENT_KEY: shop.info.agentKey };
    const { stdout } = await promisify(execFile)('sh', ['-c', curl], { env });
    expect(JSON.parse(stdout)).toMatchObject({ id, status: 'completed' });
  });

  test('buys over UCP with 3DS', async () => {
    const id = await payInInspector('UCP', '3ds');
    await reads(page, 'The bank asks');
    await shop.paymentsBecome(id, 'requires_action');
    await press(page, 'Pass 3D Secure');
    await reads(page, 'The order is placed');
    await reads(operator.region('Requests'), '/ucp/');
    expect((await shop.ordersOf(id))[0].protocol).toMatch(/^ucp/);
    await shop.paymentsBecome(id, 'captured');
  });

  test('follows the checkout that the shop widget opens', async () => {
    await operator.visit('/inspector?as=widget');
    const widget = page.frameLocator('iframe').frameLocator('iframe');
    await press(widget, 'Add Stoneware Mug');
    await reads(operator.region('Requests'), 'add_to_cart');
    await press(widget, 'Cart, 1 item');
    const [paying] = await Promise.all([page.context().waitForEvent('page'), press(widget, 'Check out')]);
    await paying.waitForLoadState();
    expect(paying.url()).toContain(await followed());
    await paying.close();
    await reads(operator.region('Requests'), 'get_checkout_progress');
    await operator.audit('widget', 'start_checkout');
  });
});

test('a declined payment is traced from the overview to its cause', async () => {
  const id = await payInInspector('ACP', 'declined');
  await reads(operator.region('Buyer'), /declined/);
  await page.getByRole('link', { name: 'Overview' }).click();
  await reads(operator.region('Declines'), 'Card declined');
  await page.getByRole('link', { name: 'See checkouts' }).click();
  await page.getByRole('cell', { name: 'Card declined' }).click();
  await operator.audit('checkout', /Cause: .*declined/);
  expect(page.url()).toContain(id);

  const temporal = await page.getByRole('link', { name: 'Open in Temporal' }).getAttribute('href');
  expect(temporal).toMatch(new RegExp(`^${shop.info.temporalUiUrl}/.*${id}`));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByText('Download history').click(),
  ]);
  expect(JSON.parse(await readFile(await download.path(), 'utf8')).events.length).toBeGreaterThan(5);
  await page.getByRole('link', { name: 'Incident report' }).click();
  await operator.audit('incident', 'Root cause');
});

describe('a refund', () => {
  test('asks first, and is made once on a double click', async () => {
    const order = await refundable();
    await press(page, 'Refund');
    await page.keyboard.press('Escape');
    await press(page, 'Refund');
    await page.getByLabel('Amount').fill('999');
    await press(operator.dialog, 'Refund');
    await operator.dialog.getByRole('alert').waitFor();
    expect(operator.errors.splice(0)).toEqual([expect.stringMatching(/status of 4\d\d/)]);
    expect(await refundsOf(order)).toEqual([]);

    await page.getByLabel('Amount').fill('5.50');
    await operator.audit('refund', 'A refund cannot be undone');
    await operator.dialog.getByRole('button', { name: 'Refund' }).dblclick();
    await reads(page, 'Partly refunded');
    await operator.act(page, 'Ship');
    await operator.audit('order', 'Shipments');
    expect(await refundsOf(order)).toEqual([550]);
    expect((await shop.paymentsOf(order.checkout_session_id))[0].refunds).toMatchObject([{ amount: 550 }]);
  });

  test('whose answer was lost is not made again by a second try', async () => {
    const order = await refundable();
    await page.route('**/refund', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page, 'Refund');
    await page.getByLabel('Amount').fill('3');
    await press(operator.dialog, 'Refund');
    await reads(operator.dialog, 'The shop did not answer');
    await press(operator.dialog, 'Refund');
    await operator.dialog.waitFor({ state: 'detached' });
    expect(await refundsOf(order)).toEqual([300]);
    expect(operator.errors.splice(0)).toEqual([expect.stringContaining('ERR_FAILED')]);
  });
});

test('the assistant stages a change, which is not made, and its markup stays text', async () => {
  const id = await shop.addProduct({ title: 'Linen Apron' });
  const staging = { items: [{ product_id: id, percent: 10 }], reason: 'It sells out every week.' };
  model.reset({ calls: [{ name: 'stage_price_update', arguments: staging }] }, { text: `Staged. ${MARKUP}` });
  await operator.visit('/assistant');
  await page.getByLabel('Message to the assistant').fill("Raise the apron's price by 10%");
  await page.keyboard.press('Enter');
  await reads(page, `Staged. ${MARKUP}`);
  await operator.audit('assistant', '22.00');
  expect((await shop.admin.get(`/products/${id}`)).body.price).toBe(2000);
});

test('what needs attention is dealt with: a held order, a dead webhook, a run and a staged change', async () => {
  const session = await shop.open(await shop.addProduct());
  await shop.buyer.complete(session.id, await shop.buyer.tokenize(session, SANDBOX_CARDS.doubtful));
  receiver.answer = () => 503;
  const { buyer } = await shop.addAgent({ name: 'Concierge', webhook_url: receiver.url });
  const unheard = await shop.buy(await shop.addProduct(), 1, buyer);
  model.reset();
  model.answer = () => ({ calls: [{ name: 'search_catalog', arguments: { query: 'mug' } }] });
  const { body: run } = await shop.admin.post('/runs', { objective: MARKUP, budget: { steps: 1 } });

  await operator.visit('/attention');
  await reads(operator.region('Escalated runs'), MARKUP);
  await operator.audit('attention', 'The receiver answered 503');

  await shop.paymentsBecome(session.id, 'authorized');
  await operator.act(operator.region('Held orders'), 'Approve', 'Approve order');
  await shop.paymentsBecome(session.id, 'captured');
  receiver.answer = () => 200;
  await operator.act(operator.region('Dead webhooks'), 'Redeliver');
  await eventually(() => receiver.accepted(unheard.checkout_session_id).length);
  await operator.act(operator.region('Escalated runs'), 'End run');
  await operator.act(operator.region('Staged changes'), 'Apply');
  await reads(page, 'Nothing needs attention');
  expect((await shop.admin.get(`/runs/${run.id}`)).body.status).toBe('canceled');
  const [{ items }] = (await shop.admin.get('/changes?status=decided')).body.data;
  expect((await shop.admin.get(`/products/${items[0].target}`)).body.price).toBe(2200);
});

test('an import is previewed, and writes only when it is confirmed', async () => {
  const csv = [
    'Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price',
    `teapot,Teapot ${MARKUP},Title,Default Title,TEAPOT,31.00`,
    'tray,Tray,Title,Default Title,TRAY,dear',
  ].join('\n');
  await operator.visit('/catalog/import');
  await page
    .getByLabel('Catalog file')
    .setInputFiles({ name: 'a.csv', mimeType: 'text/csv', buffer: Buffer.from(csv) });
  await page.getByLabel('Source', { exact: true }).fill('kitchen');
  await press(page, 'Preview');
  await operator.audit('import', /Row 3: /);
  expect((await shop.admin.get('/products/teapot')).status).toBe(404);

  await press(page, 'Import these changes');
  await page.getByRole('link', { name: 'See the catalog' }).click();
  await operator.audit('catalog', 'Twill Cap');
  await page.keyboard.press('/');
  await page.keyboard.type('teapot\n');
  await reads(page, '$31.00');
});

test("markup in a product's title and an agent's name stays text", async () => {
  await operator.visit('/agents');
  await press(page, 'Add agent');
  await page.getByLabel('Name').fill(MARKUP);
  await press(operator.dialog, 'Add agent');
  await reads(operator.dialog, 'It is not shown again');
  await press(operator.dialog, 'Done');
  await operator.audit('agents', MARKUP);

  await refundable(await shop.addProduct({ title: MARKUP }));
  await reads(operator.region('Items'), MARKUP);
  await page.getByRole('link', { name: 'Inspect requests' }).click();
  await reads(operator.region('Requests'), MARKUP);
  expect(await page.locator('main img').count()).toBe(0);
});

test('risk plays its decisions back, and its kill switch works', async () => {
  await operator.visit('/risk');
  await operator.audit('risk', 'Grounds');
  await page.getByRole('radio', { name: '10×' }).check();
  await press(page, 'Play back');
  await reads(page, /^(\d+) of \1$/);

  await page.getByRole('radio', { name: 'Policies and rollout' }).click();
  await press(page, 'New version');
  const policy = page.getByLabel('Policy in YAML');
  await policy.fill((await policy.inputValue()).replace(/otherwise: \w+/, 'otherwise: STEP_UP_AUTH'));
  await press(operator.dialog, 'Save');
  await page.getByText('Version 2').click();
  await operator.act(page, 'Roll out');
  await operator.act(page, 'Kill switch', 'Engage');
  await operator.audit('policies', 'The kill switch is engaged');
  expect((await shop.admin.get('/risk/kill_switch')).body.engaged).toBe(true);
  await operator.act(page, 'Release kill switch');
  await operator.act(page, 'Roll back');
});

test('a lost connection is shown, and what happened meanwhile appears when it is back', async () => {
  await operator.visit('/orders');
  await operator.audit('orders', 'Partly refunded');
  await page.context().setOffline(true);
  await reads(page, 'Connection lost');
  const order = await shop.buy(await shop.addProduct());
  await page.context().setOffline(false);
  await reads(page, order.id.slice(0, 12));
  await page.getByText('Connection lost').waitFor({ state: 'detached' });
  expect(operator.errors.splice(0).filter((error) => !error.includes('DISCONNECTED'))).toEqual([]);
});

test("the overview's revenue equals the PSP's ledger, after refunds, a cancellation and a lost dispute", async () => {
  const item = await shop.addProduct({ price: 3333 });
  const [canceled, disputed] = [await shop.buy(item), await shop.buy(item, 2)];
  for (const order of [canceled, disputed]) await shop.paymentsBecome(order.checkout_session_id, 'captured');
  await shop.admin.post(`/orders/${canceled.id}/cancel`, {});
  await shop.paymentsBecome(canceled.checkout_session_id, 'refunded');
  await shop.buyer.psp.post(`/v1/payment_intents/${disputed.payment.id}/dispute`, { status: 'lost' });

  const { data: ledger } = (await shop.buyer.psp.get('/v1/payment_intents?since=0&limit=1000')).body;
  const kept = ({ amount_captured, refunds, dispute }) =>
    amount_captured -
    sum(refunds, ({ amount }) => amount) -
    (dispute?.status === 'lost' ? dispute.amount : 0);
  const revenue = sum(ledger, kept);
  expect(revenue).toBeGreaterThan(0);
  for (const window of ['1h', '24h', '7d', '30d']) {
    await eventually(async () => {
      const { current, by_agent } = (await shop.admin.get(`/overview?window=${window}`)).body;
      expect([current.revenue, sum(by_agent, (each) => each.revenue)]).toEqual([revenue, revenue]);
      return true;
    });
  }
  await operator.visit('/?window=1h');
  await reads(operator.region('Sales'), `$${(revenue / 100).toFixed(2)}`);
  await operator.audit('overview', 'Concierge');
  await page.getByRole('link', { name: 'Checkouts', exact: true }).click();
  await operator.audit('checkouts', 'Card declined');
});

test('the buyer pays in every protocol, version and transport, and no recorded request says who it is', async () => {
  const { body: offers } = await shop.admin.get('/buyer/wires');
  const wires = Object.entries<Json>(offers).flatMap(([protocol, { versions, transports }]) =>
    versions.flatMap((version) => transports.map((transport) => ({ protocol, version, transport }))),
  );
  const product_id = await shop.addProduct({ stock: 100 });
  const { name, line_one, city, postal_code } = SAMPLE_ADDRESS;
  const secrets = [
    name,
    line_one,
    city,
    `"${postal_code}"`,
    SAMPLE_BUYER.email,
    '"Buyer"',
    shop.info.agentKey,
  ];
  // So many purchases by one buyer would be stopped.
  await shop.admin.send('PUT', '/risk/kill_switch', {});
  for (const wire of wires) {
    const { body: opened } = await shop.admin.post('/buyer/checkouts', { wire, product_id });
    const step = async (name: string, fields: object) =>
      (await shop.admin.post(`/buyer/checkouts/${opened.id}/${name}`, { wire, ...fields })).body;
    await step('ship', { option_id: 'express' });
    const paid = await step('pay', { card: 'approved' });
    expect({ wire, ...paid }).toMatchObject({ wire, status: 'completed', totals: { fulfillment: 1499 } });

    const { data } = (await shop.admin.get(`/traffic?checkout_session_id=${opened.id}`)).body;
    const kept = JSON.stringify(data);
    const leaked = [...secrets, paid.token].filter((secret) => kept.includes(secret));
    expect({ wire, requests: data.length, leaked }).toEqual({ wire, requests: 3, leaked: [] });
  }
});

describe('a visitor', () => {
  test('who is signed out sees nothing, even with the link that was used', async () => {
    const visitor = await Visitor.of(shop, browser);
    await visitor.page.goto(shop.info.consoleUrl);
    await reads(visitor.page, 'That sign-in link has been used');
    await visitor.visit('/orders');
    await visitor.audit('sign-in', 'Sign in to Evertill');
    expect(await visitor.page.locator('body').innerText()).toMatch(
      /^Sign in to Evertill\s+Operator key\s+Sign in$/,
    );
    expect(visitor.errors).toEqual([]);
    for (const path of ['orders', 'traffic', 'overview', 'checkouts'])
      expect((await visitor.page.request.get(`${shop.info.url}/admin/${path}`)).status()).toBe(401);
    await visitor.signIn('not-a-key');
    await reads(visitor.page, 'This key is not known');
    await visitor.page.close();
  });

  test('with a key that only reads is offered no action, and is out when the key is revoked', async () => {
    const { body: reader } = await shop.admin.post('/operators', { name: 'Reader', scopes: ['orders:read'] });
    const order = await shop.buy(await shop.addProduct());
    const visitor = await Visitor.of(shop, browser);
    await visitor.visit(`/orders/${order.id}`);
    await visitor.signIn(reader.key);
    await reads(visitor.page, 'Download history');
    expect(await visitor.page.getByRole('button', { name: /Refund|Ship|Cancel/ }).count()).toBe(0);
    await visitor.page.getByRole('link', { name: 'Overview' }).click();
    await reads(visitor.page, 'Net revenue');
    await visitor.visit('/agents');
    await reads(visitor.page, 'This needs a key with the scope agents:read');
    expect(visitor.errors).toEqual([]);

    await shop.admin.post(`/operators/${reader.id}/revoke`, {});
    await reads(visitor.page, 'Sign in to Evertill');
    await visitor.page.close();
  });

  test('has a cookie that no script reads, that writes nothing alone, and that ends on signing out', async () => {
    const [cookie] = await page.context().cookies(`${shop.info.url}/admin`);
    expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'Strict' });
    const send = async (method: string, path: string) => {
      const headers = { Cookie: `${cookie.name}=${cookie.value}` };
      return (await fetch(`${shop.info.url}/admin${path}`, { method, headers })).status;
    };
    expect([await send('GET', '/pauses'), await send('PUT', '/pauses/shop')]).toEqual([200, 403]);
    await press(page, 'Sign out');
    await reads(page, 'Sign in to Evertill');
    expect(await send('GET', '/pauses')).toBe(401);
    // A poll may have been on its way.
    expect(operator.errors.splice(0).filter((error) => !error.includes('401'))).toEqual([]);
  });
});

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { checkoutPage } from '../../api/pages/checkout-view.ts';
import { Carts } from '../../src/carts/carts.ts';
import { findClosedCheckout } from '../../src/checkout/checkout-store.ts';
import { BuyerLinks } from '../../src/checkout/links.ts';
import { SAMPLE_ADDRESS, SAMPLE_BUYER, SANDBOX_CARDS, totalOf } from '../../src/client/acp-buyer.ts';
import { loadShop } from '../../src/config/shop.ts';
import { readSecrets } from '../../src/dev/data-folder.ts';
import { accessibilityFaults, launchBrowser } from '../support/browser.ts';
import { openTestDatabase } from '../support/databases.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';

let shop, browser, links, database, carts, config;

beforeAll(async () => {
  [shop, browser] = await Promise.all([DevShop.start(), launchBrowser()]);
  const { secret } = await readSecrets(shop.data);
  links = new BuyerLinks(shop.info.url, secret);
  database = await openTestDatabase(shop.data);
  config = await loadShop(join(shop.folder, 'shop'));
  carts = new Carts({ shop: config, secret, database, links });
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(async () => {
  await Promise.all([browser.close(), database.close()]);
  await shop.close();
});

async function visit(url, options = {}) {
  const page = await browser.newPage(options);
  await page.goto(url);
  return page;
}
const press = (page, name) => page.getByRole('button', { name }).click();
const follow = (page, name) => page.getByRole('link', { name }).click();
const reads = (page, text) => page.getByText(text).first().waitFor();
const audit = async (page, name) => expect(await accessibilityFaults(page, name)).toEqual([]);

async function enterCard(page, number) {
  await page.getByLabel('Card number').fill(number);
  await press(page, /^Pay/);
}

async function enterDetails(page, changes = {}) {
  const values = {
    Email: 'buyer@example.com',
    'Full name': 'Test Buyer',
    'Street address': '1 Example Street',
    City: 'Sacramento',
    'State or region': 'California',
    'Postal code': '95814',
    ...changes,
  };
  for (const [label, value] of Object.entries(values)) await page.getByLabel(label).fill(value);
  await page.getByLabel('Country').selectOption('United States');
  await press(page, 'Save and continue');
}

async function readySession(product) {
  const items = [{ id: product ?? (await shop.addProduct()), quantity: 1 }];
  const { body } = await shop.buyer.create({
    items,
    buyer: SAMPLE_BUYER,
    fulfillment_details: { address: SAMPLE_ADDRESS },
  });
  return { ...body, url: links.checkout(body.id) };
}

const post = (url, fields = {}) =>
  fetch(url, { method: 'POST', body: new URLSearchParams(fields), redirect: 'manual' });
const locationOf = async (reply) => (await reply).headers.get('location');
const cardPageOf = (session) =>
  locationOf(fetch(`${session.url}/pay?total=${totalOf(session)}`, { redirect: 'manual' }));
const returnUrlOf = async (session) =>
  locationOf(post(await cardPageOf(session), { number: SANDBOX_CARDS.approved }));

describe('in a browser', () => {
  test('a buyer supplies what is missing, passes 3DS, and follows the order', async () => {
    const items = [
      { id: await shop.addProduct({ title: 'Stoneware Mug <script>alert(1)</script>' }), quantity: 2 },
      { id: await shop.addProduct({ title: 'Canvas Tote', price: 1000 }), quantity: 1 },
    ];
    const { id } = (await shop.buyer.create({ items })).body;
    const page = await browser.newPage();
    const [origins, violations] = [new Set(), []];
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    page.on(
      'console',
      (line) => line.text().includes('Content Security Policy') && violations.push(line.text()),
    );
    await page.goto(links.checkout(id));
    await reads(page, 'Mug <script>alert(1)</script>');

    await enterDetails(page, { 'State or region': 'Nowhere' });
    await reads(page, 'We do not know this place');
    await audit(page, 'details');
    await enterDetails(page);
    await press(page, /Express shipping/);
    await reads(page, 'Pay $68.62');
    await page.getByLabel('Discount code').fill('nonsense');
    await press(page, 'Apply');
    await page.locator('#code-fault:not(:empty)').waitFor();
    await page.getByLabel('Discount code').fill('10off');
    await press(page, 'Apply');
    // 45.00 for the goods, 14.99 for shipping, and 7.25% of 36.00 and of 9.00.
    await reads(page, 'Pay $63.25');
    await audit(page, 'review');

    await follow(page, 'Pay $63.25');
    await enterCard(page, '4000 0000 0000 3221');
    await reads(page, 'The card number is not valid');
    await audit(page, 'card');
    await enterCard(page, '4000 0000 0000 3220');
    await press(page, 'Pass authentication');
    await reads(page, 'Your order is confirmed');
    expect(await shop.paymentsBecome(id, 'captured')).toMatchObject([{ amount: 6325 }]);
    expect((await shop.buyer.get(id)).body.order.permalink_url).toBe(page.url());

    const [order] = await shop.ordersOf(id);
    const tracking = {
      carrier: 'Post',
      tracking_number: 'TRACK1',
      tracking_url: 'https://carrier.example/1',
    };
    await shop.admin.post(
      `/orders/${order.id}/ship`,
      { lines: [{ line_id: 'li_1', quantity: 2 }], ...tracking },
      'ship',
    );
    await shop.admin.post(`/orders/${order.id}/refund`, { amount: 500, reason: 'Private note' }, 'refund');
    await eventually(async () => (await (await page.reload()).text()).includes('Refunded on'));
    const text = await page.locator('main').innerText();
    expect(text).toMatch(
      /Part of your order has shipped[^]*Post TRACK1[^]*Paid\s+\$63.25\s+Refunded on .*\s+\$5.00/,
    );
    expect(text).not.toContain('Private note');
    expect(await page.getByRole('link', { name: 'Track parcel' }).getAttribute('href')).toBe(
      tracking.tracking_url,
    );
    await audit(page, 'order');

    expect([...origins]).toEqual([shop.info.url, shop.info.pspUrl]);
    expect(violations).toEqual([]);
    const log = await readFile(join(shop.data, 'evertill.log'), 'utf8');
    expect(log).not.toMatch(/link_|vt_|buyer@example|4000 ?0000 ?0000/);
  });

  test("a challenge of the agent's payment is finished here, and a waiting page moves on by itself", async () => {
    const { session } = await shop.challenged(await shop.addProduct());
    const [waiting, acting] = [
      await visit(links.checkout(session.id)),
      await visit(links.checkout(session.id)),
    ];
    await audit(waiting, 'challenge');
    await follow(acting, 'Continue to your bank');
    await press(acting, 'Pass authentication');
    await reads(waiting, 'Your order is confirmed');
    await shop.paymentsBecome(session.id, 'captured');
  });

  test('without JavaScript, a cart is bought after a declined card, and confirmed by email', async () => {
    const origin = { caller: 'guest', protocol: 'web', version: '1' };
    const request = { items: [{ productId: await shop.addProduct(), quantity: 1 }] };
    const { cart } = await carts.create(origin, request, { input: null });
    await audit(await visit(cart.continueUrl), 'cart');

    const page = await visit(cart.continueUrl, { javaScriptEnabled: false });
    await press(page, 'Check out');
    await enterDetails(page);
    await press(page, /Standard shipping/);
    await follow(page, 'Pay $26.44');
    await enterCard(page, SANDBOX_CARDS.declined);
    await reads(page, 'The card was declined. Nothing was charged.');
    await follow(page, 'Pay $26.44');
    await enterCard(page, SANDBOX_CARDS.approved);
    await reads(page, 'Your order is confirmed');

    await shop.paymentsBecome((await carts.find(cart.id)).handover.checkoutId, 'declined', 'captured');
    const folder = join(shop.data, 'mail');
    const file = await eventually(async () => (await readdir(folder)).find((name) => name.endsWith('.eml')));
    expect(await readFile(join(folder, file), 'utf8')).toContain('To: buyer@example.com');
  });

  test('a line that is out of stock can be removed', async () => {
    const ids = [await shop.addProduct({ title: 'Gone', stock: 0 }), await shop.addProduct()];
    const { id } = await readySession();
    await shop.buyer.update(id, { items: ids.map((each) => ({ id: each, quantity: 1 })) });
    const page = await visit(links.checkout(id));
    expect(await page.getByRole('link', { name: /^Pay/ }).count()).toBe(0);
    await press(page, 'Remove Gone');
    await reads(page, 'Pay $26.44');
  });
});

describe('the buyer is charged once, and what the page showed', () => {
  test('a double click, a second tab and the agent at once', async () => {
    const session = await readySession();
    const cardPage = await cardPageOf(session);
    const click = () => locationOf(post(cardPage, { number: SANDBOX_CARDS.approved }));
    const [first, second, otherTab] = await Promise.all([click(), click(), returnUrlOf(session)]);
    expect(second).toBe(first);
    const token = await shop.buyer.tokenize(session);
    const [, ...pages] = await Promise.all([
      shop.buyer.complete(session.id, token),
      ...[first, second, otherTab].map(async (url) => (await fetch(url)).text()),
    ]);
    for (const page of pages) expect(page).toContain('Your order is confirmed');
    await shop.paymentsBecome(session.id, 'captured');
    expect(await shop.ordersOf(session.id)).toHaveLength(1);
  });

  // A lower total fits the token's allowance, so only the page's own figure stops the charge.
  test.each([1000, 3000])(
    'a price that became %d while the card was typed charges nothing',
    async (price) => {
      const product = await shop.addProduct();
      const session = await readySession(product);
      const returnUrl = await returnUrlOf(session);
      await shop.addProduct({ price }, product);
      await shop.buyer.update(session.id, {});
      expect(await (await fetch(returnUrl)).text()).toContain('The total changed from 26.44 USD');
      expect((await fetch(`${session.url}/pay?total=2644`)).status).toBe(409);
      expect(await shop.paymentsOf(session.id)).toEqual([]);
    },
  );

  test("the card page's token is good for its own checkout alone", async () => {
    const [session, other] = [await readySession(), await readySession()];
    const elsewhere = (await returnUrlOf(session)).replace(session.url, other.url);
    expect(await (await fetch(elsewhere)).text()).toContain('not valid for this checkout');
    expect(await shop.paymentsOf(other.id)).toEqual([]);
  });
});

test('a cart has one checkout at a time, which follows its changes', async () => {
  const productId = await shop.addProduct();
  const origin = { caller: 'guest', protocol: 'web', version: '1' };
  const { cart } = await carts.create(origin, { items: [{ productId, quantity: 1 }] }, { input: null });
  const checkOut = () => locationOf(post(cart.continueUrl));
  const [url, ...others] = await Promise.all([checkOut(), checkOut(), checkOut()]);
  expect(others).toEqual([url, url]);
  await carts.replace(
    { id: cart.id, caller: 'guest' },
    { items: [{ productId, quantity: 3 }] },
    { input: null },
  );
  expect(await checkOut()).toBe(url);
  expect(await (await fetch(url)).text()).toContain('3 × $20.00');
});

test('pages are private, and a wrong link shows nothing', async () => {
  const [session, other] = [await readySession(), await readySession()];
  const order = await shop.buy(await shop.addProduct());
  const signature = other.url.split('/').at(-1);
  for (const path of [`checkout/${session.id}`, `orders/${order.id}`, 'cart/cart_1']) {
    const reply = await fetch(`${shop.info.url}/${path}/${signature}`);
    expect([reply.status, reply.headers.get('content-type')]).toEqual([404, 'text/html; charset=utf-8']);
  }
  expect(
    (await post(`${shop.info.url}/checkout/${session.id}/${signature}/codes`, { add: '10OFF' })).status,
  ).toBe(404);
  for (const url of [session.url, links.order(order.id)]) {
    expect(Object.fromEntries((await fetch(url)).headers)).toMatchObject({
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'content-security-policy': expect.stringMatching(/^default-src 'none'.*frame-ancestors 'none'$/),
    });
  }
});

test('bad input is named, keeps what was typed, and changes nothing', async () => {
  const { url, ...session } = await readySession();
  const reply = await post(`${url}/details`, {
    email: 'nope',
    lineOne: '"><b>Street',
    city: 'x'.repeat(300),
  });
  expect(reply.status).toBe(422);
  expect(await reply.text()).toMatch(/Enter an email[^]*&#34;&#62;&#60;b&#62;Street[^]*at most 256/);
  expect((await fetch(`${url}/paid?total=2644&token=${SANDBOX_CARDS.approved}`)).status).toBe(400);
  expect((await shop.buyer.get(session.id)).body).toEqual(session);
});

test('a canceled checkout cannot be paid', async () => {
  const session = await readySession();
  const returnUrl = await returnUrlOf(session);
  await shop.buyer.cancel(session.id);
  expect((await fetch(returnUrl)).status).toBe(410);
  expect(await shop.paymentsOf(session.id)).toEqual([]);
});

test('with a PSP that has no card page, the buyer is sent back to the agent', async () => {
  const order = await shop.buy(await shop.addProduct());
  const checkout = {
    ...(await findClosedCheckout(database.read, order.checkout_session_id)),
    status: 'ready',
  };
  const { text } = checkoutPage({ shop: config, provider: {} }, checkout).content;
  expect(text).toMatch(/go back to your\s+assistant/);
  expect(text).not.toContain('/pay?');
});

test('digital goods ask for an email address alone', async () => {
  const { id } = (await shop.buyer.create({ items: [{ id: 'care-guide', quantity: 1 }] })).body;
  const page = await visit(links.checkout(id));
  expect(await page.getByRole('textbox').count()).toBe(1);
  await page.getByLabel('Email').fill('buyer@example.com');
  await press(page, 'Save and continue');
  await reads(page, 'Pay $5.00');
});

test('while the PSP is silent, the page waits and offers no second payment', async () => {
  const session = await readySession();
  const returnUrl = await returnUrlOf(session);
  await shop.setFaults({ error_rate: 1 });
  const paying = fetch(returnUrl);
  try {
    await eventually(async () => (await (await fetch(`${session.url}/status`)).text()) === 'paying');
    const page = await visit(session.url);
    await reads(page, 'Your payment is on its way');
    expect(await page.locator('a[href*="/pay?"]').count()).toBe(0);
    await shop.setFaults();
    await reads(page, 'Your order is confirmed');
  } finally {
    await shop.setFaults();
    await paying;
  }
  await shop.paymentsBecome(session.id, 'captured');
});

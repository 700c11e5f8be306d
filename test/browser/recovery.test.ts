import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startSmtp } from '../mail/smtp.ts';
import { CARDS, Shopper } from '../risk/shopper.ts';
import { accessibilityFaults, launchBrowser } from '../support/browser.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';

let shop, smtp, browser;
beforeAll(async () => {
  smtp = await startSmtp();
  const settings = {
    mail: { from: 'orders@shop.example', confirmations: 'none' },
    recovery: { waitAfterDecline: '100ms', code: '10OFF' },
  };
  [shop, browser] = await Promise.all([DevShop.start(settings, { SMTP_URL: smtp.url }), launchBrowser()]);
});
afterAll(() => Promise.all([shop.close(), smtp.close(), browser.close()]));

test('a declined buyer follows the recovery message to a paid order', async () => {
  const shopper = await new Shopper(shop).consent();
  const session = await shopper.buy(CARDS.declined, await shop.addProduct({ cost: 500 }));
  const { mail } = await eventually(() => smtp.received[0]);

  const page = await browser.newPage();
  await page.goto(/http\S+/.exec(mail.text)[0]);
  expect(await accessibilityFaults(page, 'resume')).toEqual([]);
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.getByRole('link', { name: 'Pay $24.30' }).click();
  await page.getByLabel('Card number').fill(CARDS.approved);
  await page.getByRole('button', { name: /^Pay/ }).click();
  await page.waitForURL(/\/orders\//);
  await shop.paymentsBecome(session.id, 'declined', 'captured');
});

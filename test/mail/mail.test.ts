import { mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { simpleParser } from 'mailparser';
import { loadShop } from '../../src/config/shop.ts';
import { chooseMailer } from '../../src/mail/choose-mailer.ts';
import { EmailCourier } from '../../src/mail/email-courier.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';
import { startSmtp } from './smtp.ts';

const from = 'orders@shop.example';
const message = { id: 'evt_1', to: 'buyer@example.com', subject: 'Hello', text: 'Grüße' };
const demo = await loadShop('examples/demo-shop');
const shopWith = (mail) => ({ ...demo, mail: { ...demo.mail, ...mail } });

let smtp;
beforeEach(async () => void (smtp = await startSmtp()));
afterEach(() => smtp.close());

const send = (changes = {}, SMTP_URL = smtp.url) =>
  chooseMailer(shopWith({ from }), { SMTP_URL }).send({ ...message, ...changes });

test('a purchase is confirmed once, after retries that keep the Message-ID', async () => {
  smtp.refusals = 2;
  const settings = { mail: { from, confirmations: 'all' }, webhooks: { firstRetryAfter: '50ms' } };
  const shop = await DevShop.start(settings, { SMTP_URL: smtp.url });
  try {
    const order = await shop.buy(await shop.addProduct({ title: 'Mug <b>& more</b>' }), 2);
    const { to, mail } = await eventually(() => smtp.received.find(({ accepted }) => accepted));
    expect(to).toEqual(['buyer@example.com']);
    expect(smtp.received.map((each) => each.mail.messageId)).toEqual(Array(3).fill(mail.messageId));
    expect(mail.from.value).toEqual([{ name: 'Evertill Demo Shop', address: from }]);
    expect(mail.text).toContain(
      '2 × Mug <b>& more</b>: $40.00\nSubtotal: $40.00\nStandard shipping: $4.99\nTax: $2.90\n\nTotal: $47.89',
    );
    expect(mail.text).toContain(`${shop.info.url}/orders/${order.id}/link_`);
    expect(mail.html).not.toContain('<b>');
    expect(await readFile(join(shop.data, 'evertill.log'), 'utf8')).not.toContain('buyer@example.com');
  } finally {
    await shop.close();
  }
});

test.each([
  [undefined, 'ucp', 'created', message.to, true],
  [undefined, 'acp', 'created', message.to, false],
  ['all', 'acp', 'created', message.to, true],
  ['none', 'ucp', 'created', message.to, false],
  ['all', 'ucp', 'updated', message.to, false],
  ['all', 'ucp', 'created', undefined, false],
])(
  'with the setting %s, a %s order %s for %s is mailed: %s',
  async (confirmations, protocol, event, email, wanted) => {
    const courier = new EmailCourier(shopWith(confirmations && { confirmations }), undefined);
    const checkout = { origin: { protocol }, request: { buyer: { email } } };
    expect(await courier.wants(undefined, { checkout, revision: event === 'created' ? 1 : 2 })).toBe(wanted);
  },
);

test('a failure names its cause and not the recipient', async () => {
  smtp.refusals = 1;
  expect(await send()).toEqual({
    kind: 'failed',
    reason: 'The mail was not sent (EMESSAGE): the server answered 451',
  });
  expect((await send({}, smtp.url.replace('p%40ss', 'wrong'))).reason).toContain('EAUTH');
});

test('text cannot add a recipient or a header', async () => {
  expect((await send({ to: 'buyer@example.com, other@example.com' })).kind).toBe('failed');
  await send({ subject: 'Hello\r\nBcc: other@example.com' });
  expect(smtp.received).toHaveLength(1);
  expect(smtp.received[0].to).toEqual([message.to]);
  expect(smtp.received[0].mail.headers.has('bcc')).toBe(false);
});

test('a server that is not named as this machine gets no password without TLS, unless the URL says so', async () => {
  // Still loopback, but in a spelling that the mailer does not exempt.
  const url = smtp.url.replace('127.0.0.1', '[::ffff:7f00:1]');
  expect((await send({}, url)).reason).toContain('ETLS');
  expect(smtp.signIns).toBe(0);
  expect(await send({}, `${url}?requireTLS=false`)).toEqual({ kind: 'delivered' });
});

test('half a set-up is refused, and none means no mailer', () => {
  expect(() => chooseMailer(shopWith({ from }), {})).toThrow('SMTP_URL is not set');
  expect(() => chooseMailer(demo, { SMTP_URL: smtp.url })).toThrow('mail.from');
  expect(chooseMailer(demo, {})).toBeUndefined();
});

test('kept locally, a message is one private file however often it is sent', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'evertill-mail-'));
  const mailer = chooseMailer(demo, { SMTP_URL: smtp.url }, folder);
  await Promise.all([mailer.send(message), mailer.send(message)]);
  const file = join(folder, 'evt_1.eml');
  expect(await readdir(folder)).toEqual(['evt_1.eml']);
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect((await simpleParser(await readFile(file))).text.trim()).toBe('Grüße');
  expect(smtp.received).toEqual([]);
  await rm(folder, { recursive: true });
});

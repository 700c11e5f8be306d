import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS, SAMPLE_BUYER, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { eventually, evertill } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';

let shop, buyer;

beforeAll(async () => {
  shop = await DevShop.start({ payments: { timeout: '1s' }, checkout: { answerWithin: '4s' } });
  buyer = shop.buyer;
});
afterAll(() => shop.close());

const explain = async (id) => JSON.parse((await shop.run('explain', id, '--json')).stdout);

async function tried(card, allowance = {}) {
  const session = await shop.open('mug');
  const token = await buyer.tokenize(session, card, allowance);
  return { id: session.id, token, complete: (more) => buyer.complete(session.id, token, more) };
}

describe('`explain` gives the cause of', () => {
  test('a decline, with each request and total, and no secret', async () => {
    const { id, token, complete } = await tried(SANDBOX_CARDS.declined);
    await complete();
    expect((await explain(id)).cause.code).toBe('card_declined');

    const { stdout } = await shop.run('explain', id);
    expect(stdout).toMatch(
      /Request: create, with 1 x mug, address.*the total is \d+\.\d\d USD.*Request: complete.*attempt 1: The PSP declined/s,
    );
    for (const secret of [token, SAMPLE_BUYER.email, SAMPLE_ADDRESS.line_one])
      expect(stdout).not.toContain(secret);
  });

  test('a failed 3DS', async () => {
    const { id, complete } = await tried(SANDBOX_CARDS['3ds']);
    await complete();
    await complete({ authentication_result: { outcome: 'rejected' } });
    expect((await explain(id)).cause).toEqual({
      code: 'authentication_failed',
      text: expect.stringContaining('"rejected"'),
    });
  });

  test('an expired token', async () => {
    const expiresAt = Date.now() + 2000;
    const { id, complete } = await tried(SANDBOX_CARDS.approved, {
      expires_at: new Date(expiresAt).toISOString(),
    });
    await eventually(() => Date.now() > expiresAt);
    await complete();
    expect((await explain(id)).cause.code).toBe('token_expired');
  });

  test('a PSP time-out, while it lasts and afterwards, by the id of the order too', async () => {
    const { id, complete } = await tried(SANDBOX_CARDS.approved);
    await shop.setFaults({ lost_reply_rate: 1 });
    await complete();
    const cause = { code: 'outcome_unknown', text: expect.stringMatching(/timed out after 1000 ms/) };
    expect(await explain(id)).toMatchObject({
      cause,
      standing: expect.stringContaining('Under way: Authorize'),
    });

    await shop.setFaults();
    await shop.paymentsBecome(id, 'captured');
    const [order] = await shop.ordersOf(id);
    await shop.admin.post(`/orders/${order.id}/refund`, { amount: 100 }, 'key');
    await eventually(async () =>
      (await explain(order.id)).steps.some(({ text }) => /refund of 1.00 USD.*done/.test(text)),
    );
    expect(await explain(order.id)).toMatchObject({ cause, standing: expect.stringContaining(order.id) });
  });

  test('nothing, for an id that it does not know', async () => {
    expect(await shop.run('explain', 'ord_1')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('neither'),
    });
    expect((await shop.run('explain', `cs_${'0'.repeat(32)}`)).stderr).toContain('past retention');
  });
});

describe('`replay`', () => {
  test('replays recent failed payments, and touches nothing', async () => {
    const { id, complete } = await tried(SANDBOX_CARDS.declined);
    await complete();
    const before = await shop.paymentsOf(id);
    await eventually(async () =>
      (await shop.run('replay', '--failed')).stdout.match(`${id}: all \\d+ events match[^]*, 0 diverged`),
    );
    expect(await shop.paymentsOf(id)).toEqual(before);
  });

  test('replays a saved file, names the first event that diverges, and refuses a damaged file or a missing key', async () => {
    const {
      session: { id },
      pass,
    } = await shop.challenged('mug');
    await pass();
    const file = join(shop.folder, 'history.json');
    expect(await shop.run('replay', id, '--save', file)).toMatchObject({ code: 0 });
    expect(await shop.run('replay', file)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 replayed'),
    });
    expect(await evertill(['replay', file, '--data', shop.folder])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/The encryption key ".*" is missing/),
    });

    const text = await readFile(file, 'utf8');
    const replayOf = (content) => writeFile(file, content).then(() => shop.run('replay', file));
    const { events } = JSON.parse(text);
    for (const name of ['authorizePayment', 'authenticatePayment']) {
      const { eventId } = events.find(
        (event) => event.activityTaskScheduledEventAttributes?.activityType.name === name,
      );
      expect(await replayOf(text.replace(`"${name}"`, '"somethingElse"'))).toMatchObject({
        code: 1,
        stdout: expect.stringContaining(`diverges at event ${eventId} (ACTIVITY_TASK_SCHEDULED)`),
      });
    }
    expect((await replayOf(text.slice(0, 500))).stderr).toContain('not valid JSON');
    expect((await replayOf(JSON.stringify({ events: events.toSpliced(3, 1) }))).stderr).toContain(
      'event 4 is missing',
    );
  });
});

import { createPublicKey, verify } from 'node:crypto';
import { afterAll, expect, test } from '@jest/globals';
import { SigningKeys } from '../../src/signing/signing-keys.ts';
import { openTestDatabase } from '../support/databases.ts';
import { eventually } from '../support/processes.ts';
import { type Received, startReceiver } from '../support/receiver.ts';
import type { Json } from '../support/shop.ts';
import { SHIPPING } from '../support/ucp-buyers.ts';
import { APRIL, isJanuary, useUcpShop, VERSIONS } from './fixture.ts';
import { digestOf, signatureBase } from './signer.ts';

const ucp = useUcpShop({ webhooks: { firstRetryAfter: '200ms' } });
const receiver = await startReceiver();
const webhookUrl = `${receiver.url}?key=1`;
afterAll(() => receiver.close());

async function placeOrder(version: string): Promise<string> {
  const buyer = await ucp.buyer(version, 'rest', { webhookUrl });
  const session = await buyer.open('mug', { fulfillment: SHIPPING });
  return (await buyer.complete(session, await buyer.tokenize(session))).checkout.order.id;
}

/** Checks a delivery as its receiver would, against the profile that it names. */
async function isVerified({ headers: given, raw }: Received) {
  const headers = given as Record<string, string>;
  const profile: Json = await (await fetch(headers['ucp-agent'].split('"')[1])).json();
  const holds = (kid: string | undefined, text: string, signature: string) => {
    const jwk = profile.signing_keys.find((key: Json) => key.kid === kid);
    const key = jwk && { key: createPublicKey({ key: jwk, format: 'jwk' }), dsaEncoding: 'ieee-p1363' };
    return !!key && verify('sha256', Buffer.from(text), key, Buffer.from(signature, 'base64'));
  };
  if (headers['request-signature']) {
    const [header, , signature] = headers['request-signature'].split('.');
    return holds(JSON.parse(Buffer.from(header, 'base64url').toString()).kid, `${header}.${raw}`, signature);
  }
  const input = headers['signature-input'].replace('sig1=', '');
  for (const name of [
    '@method',
    '@authority',
    '@path',
    '@query',
    'content-digest',
    'ucp-agent',
    'webhook-id',
  ]) {
    expect(input).toContain(`"${name}"`);
  }
  expect(headers['content-digest']).toBe(digestOf(raw));
  const base = signatureBase({ method: 'POST', url: webhookUrl, headers }, input);
  return holds(/keyid="(.*?)"/.exec(input)?.[1], base, headers.signature.split(':')[1]);
}

test.each(VERSIONS)(
  'U8: a refused webhook comes again, signed, and before the next (%s)',
  async (version) => {
    const seen = new Set();
    receiver.answer = ({ body }) => (seen.has(body.id) ? 200 : seen.add(body.id) && 500);
    const id = await placeOrder(version);
    await ucp.shop.admin.post(`/orders/${id}/ship`, { carrier: 'Post', tracking_number: '1' });
    await eventually(() => receiver.accepted(id).length === 2);

    const [refused, retried, shipped] = receiver.requests.filter(({ body }) => body.id === id);
    const eventOf = ({ body, headers }: Received) =>
      isJanuary(version) ? body.event_id : headers['webhook-id'];
    expect([refused.status, retried.raw, eventOf(retried)]).toEqual([500, refused.raw, eventOf(refused)]);
    expect(eventOf(shipped)).not.toBe(eventOf(retried));
    expect(retried.body).toMatchObject({ ucp: { version }, line_items: [{ status: 'processing' }] });
    expect(shipped.body).toMatchObject({
      line_items: [{ status: 'fulfilled' }],
      fulfillment: { events: [{ type: 'shipped', tracking_number: '1' }] },
    });
    expect(await Promise.all([refused, retried, shipped].map(isVerified))).toEqual([true, true, true]);
    expect('request-signature' in shipped.headers).toBe(isJanuary(version));
  },
);

test('a rotation leaves earlier webhooks verifiable, and a revocation does not', async () => {
  receiver.answer = () => 200;
  const delivery = async () => {
    const id = await placeOrder(APRIL);
    return eventually(() => receiver.accepted(id)[0]);
  };
  const earlier = await delivery();
  expect((await ucp.shop.admin.post<Json>('/signing-keys/rotate')).body.data).toHaveLength(2);
  expect(await isVerified(earlier)).toBe(true);
  await ucp.shop.admin.post('/signing-keys/rotate', { revoke: true });
  expect([await isVerified(earlier), await isVerified(await delivery())]).toEqual([false, true]);
});

test('a new key is published before it signs, and the old one stays for a week after', async () => {
  const database = await openTestDatabase(ucp.shop.folder);
  const keys = new SigningKeys(database, 'secret');
  const [minute, week] = [60_000, 7 * 86_400_000];
  const old = await keys.current(0);
  await keys.rotate({ revoke: false }, 0);
  const [next] = await keys.published(0);
  expect(next.publicJwk).not.toHaveProperty('d');
  expect([(await keys.current(4 * minute)).id, (await keys.current(5 * minute)).id]).toEqual([
    old.id,
    next.id,
  ]);
  expect([(await keys.published(week)).length, (await keys.published(week + 5 * minute)).length]).toEqual([
    2, 1,
  ]);
  await database.close();
});

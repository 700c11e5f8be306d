// Stands between a real `evertill dev` and a conformance suite, and supplies what the suite needs beyond the
// specification: credentials, a profile, real tokens and whole addresses. See docs/ucp-conformance.md.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import Koa from 'koa';
import { SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { JsonClient } from '../../src/client/http.ts';
import { readBytes } from '../../src/http/body.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { agentProfile, DESTINATION, startProfileHost, UcpRestBuyer } from '../support/ucp-buyers.ts';
import { OfficialQuirks } from './conformance-quirks.ts';

const CARDS: Record<string, string> = {
  success_token: SANDBOX_CARDS.approved,
  fail_token: SANDBOX_CARDS.declined,
  escalate_token: SANDBOX_CARDS['3ds'],
};

const { values: flags } = parseArgs({
  options: {
    /** A JSON file: `settings` for shop.yaml, `products` by id, `addresses` by email, `webhookUrl`, `secret`. */
    data: { type: 'string', default: '' },
    port: { type: 'string', default: '8182' },
    version: { type: 'string', default: '2026-01-11' },
    official: { type: 'boolean', default: false },
  },
});
const { version } = flags;
const data = JSON.parse(readFileSync(flags.data, 'utf8'));
const frontUrl = `http://localhost:${flags.port}`;
// The official suite downloads the shop's own links, and the other wants them to be HTTPS.
const publicUrl = flags.official ? frontUrl : 'https://shop.example';
const shop = await DevShop.start({ ...data.settings, publicUrl, ucp: { version } });
for (const [id, fields] of Object.entries<object>(data.products)) await shop.addProduct(fields, id);

const host = await startProfileHost();
const product = new JsonClient(shop.info.url, shop.info.agentKey);
const wallet = new UcpRestBuyer({ ...shop.info, version, profileUrl: host.publish(agentProfile(version)) });
const quirks = flags.official ? await OfficialQuirks.start(shop, wallet, data) : undefined;

/** The suites name profiles that cannot be fetched from here, or that do not declare what they go on to use. */
async function profileFor(named: string, wanted = version) {
  let webhookUrl = quirks?.relayUrl;
  if (!quirks && named.startsWith('http://')) {
    if (version >= '2026-04') return named;
    webhookUrl = /"webhook_url": *"(.*?)"/.exec(await (await fetch(named)).text())?.[1];
  }
  const url = `${host.origin}/${wanted}/${encodeURIComponent(webhookUrl ?? '')}`;
  return host.publish(agentProfile(wanted, { webhookUrl }), url);
}

async function useRealToken(id: string, instrument: Json, isOwnProfile: boolean) {
  const { token, number } = instrument?.credential ?? {};
  const card = CARDS[token];
  let session = await wallet.get(id).catch(() => undefined);
  // Some checks pay for goods without an address, or give one without having declared fulfillment.
  const needsAddress = !quirks && session?.checkout.status === 'incomplete';
  if (session && needsAddress && (token === 'escalate_token' || isOwnProfile)) {
    session = await wallet.addAddress(session);
  }
  if (instrument) instrument.handler_id = 'sandbox';
  if (!session || !(card ?? (quirks && number))) return;
  instrument.credential = { type: 'token', token: await wallet.tokenize(session, card ?? number) };
}

async function translate(path: string, body: Json, isOwnProfile: boolean) {
  const agent = body.params?.arguments?.meta?.['ucp-agent'];
  if (agent?.profile) agent.profile = await profileFor(agent.profile);
  const checkout = body.params?.arguments?.checkout ?? body;
  const id = /checkout-sessions\/([^/]+)/.exec(path)?.[1] ?? body.params?.arguments?.id;
  if (path.endsWith('/complete') || body.params?.name === 'complete_checkout') {
    await useRealToken(id, checkout.payment_data ?? checkout.payment?.instruments?.[0], isOwnProfile);
  } else if (checkout.line_items) await quirks?.rewriteCheckout(checkout, id);
  for (const destination of checkout.fulfillment?.methods?.[0]?.destinations ?? []) {
    for (const part of ['first_name', 'street_address', 'address_locality'] as const) {
      destination[part] ??= DESTINATION[part];
    }
  }
  return JSON.stringify(body);
}

/** A retry must reach the shop as the same bytes, with the same token. */
const translations = new Map<string, Promise<string>>();

const app = new Koa().use(async (ctx) => {
  const sent = (await readBytes(ctx)).toString();
  if (await quirks?.answer(ctx, sent)) return;

  const key = ctx.get('Idempotency-Key') || undefined;
  const request = JSON.stringify([ctx.path, key ?? randomUUID(), sent]);
  const translation =
    translations.get(request) ??
    (async () => translate(ctx.path, JSON.parse(sent), ctx.get('UCP-Agent').includes('http://')))().catch(
      () => sent,
    );
  const isRetry = translations.has(request);
  translations.set(request, translation);

  const [named, wanted] = ['profile', 'version'].map(
    (name) => RegExp(`${name}="(.*?)"`).exec(ctx.get('UCP-Agent'))?.[1],
  );
  const reply = await product.send<Json>(ctx.method, ctx.url, (await translation) || undefined, {
    'UCP-Agent': named ? `profile="${await profileFor(named, wanted)}"` : ctx.get('UCP-Agent') || undefined,
    'Idempotency-Key': key,
  });
  ctx.set('Cache-Control', reply.headers['cache-control'] ?? 'no-store');
  const isProfile = ctx.path.startsWith('/.well-known/ucp');
  ctx.body = isProfile ? JSON.parse(JSON.stringify(reply.body).replaceAll(publicUrl, frontUrl)) : reply.body;
  ctx.status = reply.status;
  quirks?.rewriteAnswer(ctx, isRetry);
});
app.listen(Number(flags.port), '127.0.0.1', () => console.log(`Ready at ${frontUrl}`));
process.on('SIGTERM', () => shop.close().finally(() => process.exit()));

import { request } from 'undici';
import { type Environment, required } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import { adoptDatabase } from '../db/adopt.ts';
import type { Database } from '../db/database.ts';
import { chooseProvider } from '../payments/choose-provider.ts';
import { parseKeyRing } from '../secrets/encryption-keys.ts';
import { fail, type Finding, ok } from './finding.ts';

const PATIENCE_MS = 5000;

export async function checkKeys(
  shop: ShopConfig,
  environment: Environment,
  database?: Database,
): Promise<Finding[]> {
  const ring = parseKeyRing(environment.EVERTILL_ENCRYPTION_KEYS);
  if (shop.webhooks.url) required(environment, 'EVERTILL_WEBHOOK_SECRET', 'webhooks.url');
  if (shop.orderExport.webhookUrl)
    required(environment, 'EVERTILL_ORDER_WEBHOOK_SECRETS', 'orderExport.webhookUrl');

  // The check that a start makes, rolled back, so that a look with the wrong keys binds nothing to them.
  const rollBack = new Error('Only looking');
  await database
    ?.transaction(async (sql) => {
      await adoptDatabase(sql, shop.currency, environment.EVERTILL_SECRET, ring);
      throw rollBack;
    })
    .catch((error: unknown) => {
      if (error !== rollBack) throw error;
    });

  const { EVERTILL_SECRET, EVERTILL_OPERATOR_KEY, EVERTILL_WEBHOOK_SECRET = [] } = environment;
  const secrets = [
    EVERTILL_SECRET,
    EVERTILL_OPERATOR_KEY,
    EVERTILL_WEBHOOK_SECRET,
    environment.EVERTILL_ORDER_WEBHOOK_SECRETS ?? [],
  ].flat();
  if (new Set(secrets).size < secrets.length) {
    return [
      fail(
        'Two secrets are the same, so whoever is given one has both.',
        'Make each with `openssl rand -hex 32`.',
      ),
    ];
  }
  return [ok(`The secrets and the encryption keys are sound${database ? ', and fit the database' : ''}.`)];
}

export async function checkProvider(shop: ShopConfig, environment: Environment): Promise<Finding[]> {
  const provider = await chooseProvider(shop, environment);
  await provider.list(Date.now())[Symbol.asyncIterator]().next();
  return [ok(`The ${shop.payments.provider} provider accepts the key.`)];
}

/** Asks from this machine, which proves less than asking from outside. No key is sent: the URL may be wrong. */
export async function checkPublicUrl(publicUrl: string): Promise<Finding[]> {
  const url = `${publicUrl}/readyz`;
  const { statusCode, body } = await request(url, { signal: AbortSignal.timeout(PATIENCE_MS), reset: true });
  const answer = (await body.json().catch(() => undefined)) as { status?: unknown } | null | undefined;
  if (answer?.status === 'ready') return [ok(`${url} answers.`)];
  return [
    answer?.status === 'not_ready'
      ? fail(
          `${url} says that the shop is not ready.`,
          'Its answer names the part that the server cannot reach.',
        )
      : fail(
          `${url} answers ${statusCode}, and not as Evertill does.`,
          'Point publicUrl, or your proxy, at the API.',
        ),
  ];
}

import type { Client } from '@temporalio/client';
import type { Logger } from 'pino';
import { acpWebhook } from '../../api/acp/webhook.ts';
import type { ApiOptions } from '../../api/context.ts';
import { agentRuntime } from '../agents/runtime.ts';
import { ucpWebhook } from '../../api/ucp/webhook.ts';
import { CatalogIndex } from '../catalog/search/catalog-index.ts';
import { embedderOf } from '../catalog/search/embedder.ts';
import { Meanings } from '../catalog/search/meanings.ts';
import { Search } from '../catalog/search/search.ts';
import { BuyerLinks } from '../checkout/links.ts';
import { type Environment, required } from '../config/environment.ts';
import type { Shop } from '../config/shop.ts';
import { adoptDatabase } from '../db/adopt.ts';
import { openShopDatabase } from '../db/shop-database.ts';
import { mailFolderIn } from '../dev/local-copies.ts';
import { UserError } from '../errors.ts';
import { Outbound } from '../http/outbound.ts';
import { chooseMailer } from '../mail/choose-mailer.ts';
import { EmailCourier } from '../mail/email-courier.ts';
import { Outbox } from '../notices/outbox.ts';
import { WebhookCourier, type WebhookCourierOptions } from '../notices/webhook-courier.ts';
import { chooseProvider } from '../payments/choose-provider.ts';
import { Histories } from '../personal-data/histories.ts';
import { type Compose, composeMessage } from '../post-purchase/message.ts';
import { Recommender } from '../recommendations/recommender.ts';
import { SuggestionTracking } from '../recommendations/tracking.ts';
import { riskRuntime } from '../risk/runtime.ts';
import { parseKeyRing } from '../secrets/encryption-keys.ts';
import { SigningKeys } from '../signing/signing-keys.ts';
import { connectSystems } from '../systems/connect.ts';
import { HandOverCourier } from '../systems/hand-over-courier.ts';
import { observedProvider } from '../telemetry/calls.ts';
import { createClient, type TemporalTarget, temporalTargetOf } from '../temporal/client.ts';
import { EncryptionCodec } from '../temporal/codec.ts';
import { Recorder } from '../traffic/recorder.ts';
import { assembleBackends } from './assemble-backends.ts';
import { merchantCouriers } from './assemble-export.ts';
import { startTelemetry } from './telemetry.ts';

export interface Setup {
  shop: Shop;
  environment: Environment;
  dataFolder: string;
  log: Logger;
  /** Permits webhooks and profiles on loopback, over plain HTTP. */
  allowLoopback: boolean;
  /** Under `dev`, mail is kept in the data folder in place of being sent, and Temporal's database is there too. */
  isDev?: boolean;
}

/** Everything that the API and the worker need. */
export interface Assembly extends ApiOptions {
  client: Client;
  temporal: TemporalTarget;
  close(): Promise<void>;
}

export async function assemble({
  shop,
  environment,
  dataFolder,
  log,
  allowLoopback,
  isDev,
}: Setup): Promise<Assembly> {
  const telemetry = await startTelemetry(environment, log);
  const secret = environment.EVERTILL_SECRET;
  const keyRing = parseKeyRing(environment.EVERTILL_ENCRYPTION_KEYS);
  const provider = observedProvider(await chooseProvider(shop, environment));
  const outbound = new Outbound({ allowLoopback });
  const devFolder = isDev ? dataFolder : undefined;
  const mailer = chooseMailer(shop, environment, devFolder && mailFolderIn(devFolder));
  const shopWide = shopWideReceiver(shop, environment, outbound);
  const systems = await connectSystems(shop, environment, log);

  const database = await openShopDatabase(dataFolder, environment.DATABASE_URL);
  await database.transaction((sql) => adoptDatabase(sql, shop.currency, secret, keyRing));
  telemetry.watch(database);

  const catalogIndex = new CatalogIndex(database.read, log);
  const recommender = new Recommender(database.read, catalogIndex, log);
  const suggestionTracking = new SuggestionTracking(database, log);

  const signingKeys = new SigningKeys(database, secret);
  const formats = { acp: acpWebhook(shop), ucp: ucpWebhook(shop.publicUrl, signingKeys) };
  const compose: Compose = (order) => composeMessage(assembly, order);
  const couriers = [
    ...(mailer ? [new EmailCourier(shop, mailer, compose)] : []),
    new WebhookCourier({ database, outbound, formats, secret, shopWide, timeoutMs: shop.webhooks.timeout }),
    ...merchantCouriers(shop, environment, outbound, compose),
    ...(systems && shop.systems?.orders ? [new HandOverCourier(database, systems, () => outbox)] : []),
  ];
  const outbox: Outbox = new Outbox(database, couriers, shop.webhooks);

  const codec = new EncryptionCodec(keyRing);
  const temporal = temporalTargetOf(environment);
  const client = createClient(temporal, codec);
  const agents = agentRuntime(shop.agents, database, client, log);
  const embedder = embedderOf(agents.models);
  const meanings = embedder && new Meanings(database, embedder, log);
  const links = new BuyerLinks(shop.publicUrl, secret);
  const search = new Search(database.read, catalogIndex, meanings);
  const forBackends = { shop, secret, database, links, systems, search, recommender, suggestionTracking };
  const assembly: Assembly = {
    ...agents,
    ...(await assembleBackends(forBackends, { environment, allowLoopback })),
    shop,
    secret,
    database,
    provider,
    outbound,
    outbox,
    systems,
    mailer,
    signingKeys,
    links,
    search,
    risk: riskRuntime(shop, environment, outbound, client),
    recorder: new Recorder(database, secret, shop.console.keepExchanges, log),
    recommender,
    suggestionTracking,
    log,
    histories: new Histories(client, codec),
    devFolder,
    codec,
    client,
    temporal,
    temporalUiUrl: environment.TEMPORAL_UI_URL,
    operatorKey: environment.EVERTILL_OPERATOR_KEY,
    async close() {
      await Promise.all([agents.traces.flush(), telemetry.close()]);
      await Promise.all([
        catalogIndex.close(),
        meanings?.close(),
        recommender.close(),
        suggestionTracking.flush(),
        assembly.recorder.flush(),
      ]);
      await Promise.all([client.connection.close(), outbound.close(), database.close()]);
    },
  };
  return assembly;
}

function shopWideReceiver(
  { webhooks: { url } }: Shop,
  environment: Environment,
  outbound: Outbound,
): WebhookCourierOptions['shopWide'] {
  if (!url) return undefined;
  const objection = outbound.objectionTo(url);
  if (objection) throw new UserError(`webhooks.url in shop.yaml cannot be used. ${objection}.`);
  return { url, secret: required(environment, 'EVERTILL_WEBHOOK_SECRET', 'webhooks.url') };
}

import { createApp } from '../../api/app.ts';
import { startWorker } from '../../worker/worker.ts';
import { parseEnvironment } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import { loadShop, type Shop } from '../config/shop.ts';
import { UserError } from '../errors.ts';
import { listen } from '../http/listen.ts';
import { createLogger } from '../log.ts';
import { registerSearchAttributes, requireTemporal } from '../temporal/client.ts';
import { assemble } from './assemble.ts';
import { stopRequested, stopWithin } from './shutdown.ts';

/** Together under 25 seconds, and so under the 30 that platforms allow before they kill. */
const DRAIN_MS = 22_000;
const CLOSE_MS = 2000;

export interface ServeFlags {
  shop: string;
  data: string;
  port: number;
  host: string;
  role?: 'api' | 'worker';
  test?: boolean;
}

export async function runServe({ role, test = false, ...flags }: ServeFlags): Promise<void> {
  const shop = fitToServe(await loadShop(flags.shop), test);
  const environment = parseEnvironment(process.env);
  // On two machines, each role would quietly get a database of its own.
  if (role && !test && !environment.DATABASE_URL)
    throw new UserError('--role needs DATABASE_URL, since the roles must share one database.');
  const log = createLogger();
  const listener = role === 'worker' ? undefined : await listen(flags.port, flags.host);
  const assembly = await assemble({ shop, environment, dataFolder: flags.data, log, allowLoopback: test });
  await requireTemporal(assembly.client, assembly.temporal);
  if (!(await registerSearchAttributes(assembly.client))) {
    log.warn(
      'Could not check the search attributes. CheckoutStatus, Protocol and Agent must exist, as Keyword.',
    );
  }

  const worker = role === 'api' ? undefined : await startWorker(assembly, assembly.client, assembly.temporal);
  listener?.serve(createApp(assembly));
  assembly.recommender.start();
  const stopping = stopRequested();
  log.info({ role: role ?? 'api and worker', url: listener?.url }, 'ready');
  await Promise.race(worker ? [stopping, worker.finished] : [stopping]);

  await stopWithin(DRAIN_MS, async () => {
    // The API first: its requests in flight still need the worker.
    await listener?.close();
    await worker?.stop();
  });
  await stopWithin(CLOSE_MS, () => assembly.close());
}

export function fitToServe({ publicUrl, ...config }: ShopConfig, isTest: boolean): Shop {
  if (!publicUrl)
    throw new UserError('Set publicUrl in shop.yaml to the URL at which agents reach this shop.');
  const hint = 'Pass --test if this is not production.';
  if (!isTest && !publicUrl.startsWith('https:')) throw new UserError(`publicUrl must use HTTPS. ${hint}`);
  if (!isTest && config.payments.provider === 'sandbox') {
    throw new UserError(
      `The sandbox provider takes no real money: set payments.provider in shop.yaml. ${hint}`,
    );
  }
  return { ...config, publicUrl };
}

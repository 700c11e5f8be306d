import { mkdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import getPort from 'get-port';
import { createApp } from '../../api/app.ts';
import { SIGN_IN_PATH } from '../../api/console/router.ts';
import { PROVIDER_EVENTS_PATH } from '../../api/provider-events.ts';
import { DEV_HOST_PATH } from '../../api/widget/dev-host.ts';
import { startWorker } from '../../worker/worker.ts';
import { describeReport } from '../catalog/import/describe-report.ts';
import { AcpBuyer } from '../client/acp-buyer.ts';
import { loadShop } from '../config/shop.ts';
import {
  devEnvironment,
  type DevInfo,
  devInfoFile,
  loadOrMakeSecrets,
  lockFolder,
  temporalDatabaseFile,
  writeDevInfo,
} from '../dev/data-folder.ts';
import { addDevAgent, DEV_AGENT_ID, importIfChanged } from '../dev/seed.ts';
import { steadyPort } from '../dev/steady-port.ts';
import { temporalBinary } from '../dev/temporal-binary.ts';
import { startTemporalServer } from '../dev/temporal-server.ts';
import { UserError } from '../errors.ts';
import { listen } from '../http/listen.ts';
import { createLogger } from '../log.ts';
import { openSandboxPsp } from '../sandbox-psp/app.ts';
import { deriveId, randomId } from '../secrets/tokens.ts';
import { assemble } from './assemble.ts';
import { commandLine } from './options.ts';
import { stopRequested, stopWithin } from './shutdown.ts';

export interface DevFlags {
  shop: string;
  data: string;
  port: number;
  tunnel?: string;
}

export async function runDev(flags: DevFlags): Promise<void> {
  const dataFolder = resolve(flags.data);
  const config = await loadShop(flags.shop);
  // Only the API's port must be the one asked for. The others are their usual ones where those are free.
  const portNear = async (usual: number): Promise<number> =>
    flags.port === 0 ? steadyPort() : getPort({ host: '127.0.0.1', port: [usual, await steadyPort()] });
  const apiListener = await listen(flags.port);
  await mkdir(dataFolder, { recursive: true, mode: 0o700 });
  const lock = lockFolder(dataFolder);
  await rm(devInfoFile(dataFolder), { force: true });
  const { secret, encryptionKeys, ...keys } = await loadOrMakeSecrets(dataFolder);
  const binary = await temporalBinary(console.log);

  const pspListener = await listen(await portNear(Math.min(flags.port + 1, 65535)));
  // A tunnel is set up for one port, so that port is never swapped for a free one.
  const tunnelListener = flags.tunnel
    ? await listen(flags.port && Math.min(flags.port + 2, 65535))
    : undefined;
  const [temporalPort, uiPort] = [await portNear(7233), await portNear(8233)];
  const signInToken = randomId('once');
  const info: DevInfo = {
    url: apiListener.url,
    consoleUrl: `${apiListener.url}${SIGN_IN_PATH}/${signInToken}`,
    pspUrl: pspListener.url,
    temporalAddress: `127.0.0.1:${temporalPort}`,
    temporalUiUrl: `http://127.0.0.1:${uiPort}`,
    shop: resolve(flags.shop),
    tunnelTarget: tunnelListener?.url,
    ...keys,
  };

  const logFile = join(dataFolder, 'evertill.log');
  const log = createLogger(logFile);
  const shop = { ...config, publicUrl: flags.tunnel ?? config.publicUrl ?? info.url };
  const environment = devEnvironment({ secret, encryptionKeys, ...keys }, info);
  const allowLoopback = !flags.tunnel;
  const assembly = await assemble({ shop, environment, dataFolder, log, allowLoopback, isDev: true });
  await addDevAgent(assembly.database, keys.agentKey);
  const imported = shop.catalog && (await importIfChanged(assembly.database, shop.catalog));
  if (imported) console.log(describeReport(imported));

  const codecToken = deriveId(secret, 'codec');
  const temporal = await startTemporalServer({
    binary,
    client: assembly.client,
    databaseFile: temporalDatabaseFile(dataFolder),
    logFile: join(dataFolder, 'temporal.log'),
    port: temporalPort,
    uiPort,
    codecEndpoint: `${info.url}/codec/${codecToken}`,
  });
  const psp = await openSandboxPsp({
    databaseFile: join(dataFolder, 'psp.db'),
    key: keys.pspKey,
    merchantId: shop.payments.merchantId,
    publicUrl: info.pspUrl,
    eventsUrl: info.url + PROVIDER_EVENTS_PATH,
    log,
  });
  pspListener.serve(psp.app);
  const worker = await startWorker(assembly, assembly.client, assembly.temporal);
  apiListener.serve(
    createApp({
      ...assembly,
      signInToken,
      codecToken,
      widgetHostAgent: DEV_AGENT_ID,
      devBuyer: new AcpBuyer(info),
    }),
  );
  tunnelListener?.serve(createApp({ ...assembly, isTunnel: true }));

  assembly.recommender.start();
  const stopping = stopRequested();
  await writeDevInfo(dataFolder, info);
  const tunnelLine = tunnelListener
    ? `\n  Tunnel           point ${flags.tunnel} at ${tunnelListener.url}`
    : '';
  console.log(`
${shop.name} is ready.

  Console          ${info.consoleUrl}
  API              ${info.url}
  Shop widget      ${info.url}${DEV_HOST_PATH}${tunnelLine}
  Temporal Web UI  ${info.temporalUiUrl}
  Sandbox PSP      ${info.pspUrl}
  Keys             ${devInfoFile(dataFolder)}
  Log              ${logFile}

Make a purchase from another terminal:

  ${commandLine(['buy'], flags.data)}

Ctrl-C stops everything.`);

  const temporalDied = temporal.exited.then(() => {
    throw new UserError(`Temporal has stopped. ${join(dataFolder, 'temporal.log')} says why.`);
  });
  await Promise.race([stopping, worker.finished, temporalDied]);

  // Ctrl-C has reached Temporal too, so work in flight may be unable to finish. It resumes on the next start.
  await stopWithin(1500, () => Promise.all([apiListener.close(), tunnelListener?.close(), worker.stop()]));
  await Promise.all([psp.close(), temporal.stop()]);
  await assembly.close();
  lock.release();
}

// One more API or worker process beside a running `evertill dev`, assembled as `dev` assembles its own.
import { join } from 'node:path';
import { createApp } from '../../dist/api/app.js';
import { assemble } from '../../dist/src/cli/assemble.js';
import { AcpBuyer } from '../../dist/src/client/acp-buyer.js';
import { loadShop } from '../../dist/src/config/shop.js';
import { devEnvironment, readDevInfo, readSecrets } from '../../dist/src/dev/data-folder.js';
import { DEV_AGENT_ID } from '../../dist/src/dev/seed.js';
import { listen } from '../../dist/src/http/listen.js';
import { createLogger } from '../../dist/src/log.js';
import { startWorker } from '../../dist/worker/worker.js';

const [role, dataFolder, port] = process.argv.slice(2);
const info = await readDevInfo(dataFolder);
const assembly = await assemble({
  shop: await loadShop(info.shop),
  environment: devEnvironment(await readSecrets(dataFolder), info),
  dataFolder,
  log: createLogger(join(dataFolder, 'evertill.log')),
  allowLoopback: true,
  isDev: true,
});
if (role === 'worker') await startWorker(assembly, assembly.client, assembly.temporal);
else {
  const app = createApp({ ...assembly, widgetHostAgent: DEV_AGENT_ID, devBuyer: new AcpBuyer(info) });
  (await listen(Number(port))).serve(app);
}
assembly.recommender.start();
console.log('ready');

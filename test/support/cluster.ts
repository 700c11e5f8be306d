import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import getPort, { portNumbers } from 'get-port';
import { temporalBinary } from '../../src/dev/temporal-binary.ts';
import { temporalServerFlags } from '../../src/dev/temporal-flags.ts';
import { generateEncryptionKey } from '../../src/secrets/encryption-keys.ts';
import { evertill, EVERTILL, Server } from './processes.ts';
import { makeShopFolder, ShopClient } from './shop.ts';

export const PARTS = ['temporal', 'psp', 'worker', 'api'] as const;
export type Part = (typeof PARTS)[number];

/** Below the range that the system hands out, so that nothing takes the port of a killed server. */
function stablePort() {
  const from = 10_000 + Math.floor(Math.random() * 20_000);
  return getPort({ host: '127.0.0.1', port: portNumbers(from, from + 100) });
}

const answers = async (url: string) => (await fetch(url)).ok;

/** Temporal, the sandbox PSP, a worker and the API as separate processes, each of which can be killed and started again. */
export class Cluster extends ShopClient {
  readonly servers = new Map<Part, Server>();
  /** The output of every process that has run. */
  readonly everStarted: Server[] = [];
  readonly env: Record<string, string>;

  private constructor(
    readonly folder: string,
    private readonly ports: Record<'api' | 'psp' | 'temporal' | 'ui', number>,
    private readonly binary: string,
  ) {
    super();
    this.env = {
      EVERTILL_SECRET: randomBytes(32).toString('hex'),
      EVERTILL_OPERATOR_KEY: randomBytes(32).toString('hex'),
      EVERTILL_ENCRYPTION_KEYS: generateEncryptionKey(),
      EVERTILL_SANDBOX_KEY: randomBytes(16).toString('hex'),
      EVERTILL_SANDBOX_URL: this.urlOf('psp'),
      EVERTILL_SHOP: join(folder, 'shop'),
      EVERTILL_DATA: join(folder, 'data'),
      TEMPORAL_ADDRESS: `127.0.0.1:${ports.temporal}`,
    };
  }

  /** Nothing runs until `start`, so that `env` can still be changed. */
  static async prepare(settings: object = {}) {
    const ports = {
      api: await stablePort(),
      psp: await stablePort(),
      temporal: await stablePort(),
      ui: await stablePort(),
    };
    const folder = await makeShopFolder({ publicUrl: `http://127.0.0.1:${ports.api}`, ...settings });
    return new Cluster(folder, ports, await temporalBinary(console.log));
  }

  urlOf(name: keyof Cluster['ports']) {
    return `http://127.0.0.1:${this.ports[name]}`;
  }

  async start() {
    await this.revive();
    const { EVERTILL_OPERATOR_KEY: operatorKey, EVERTILL_SANDBOX_KEY: pspKey } = this.env;
    this.connect({ url: this.urlOf('api'), pspUrl: this.urlOf('psp'), operatorKey, pspKey, agentKey: '' });
    this.buyer = (await this.addAgent()).buyer;
    return this;
  }

  async kill(...parts: Part[]) {
    await Promise.all(parts.map((part) => this.servers.get(part)?.stop('SIGKILL')));
  }

  /** Starts whatever is not running, and resolves when it is ready. */
  async revive() {
    const down = PARTS.filter((part) => !this.servers.get(part)?.isRunning);
    if (down.includes('temporal')) await this.launch('temporal');
    await Promise.all(down.filter((part) => part !== 'temporal').map((part) => this.launch(part)));
  }

  run(...args: string[]) {
    return evertill(args, this.env);
  }

  async close() {
    await this.kill(...PARTS);
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private async launch(part: Part) {
    const server = new Server(
      part === 'temporal' ? this.binary : process.execPath,
      this.argumentsOf(part),
      this.env,
    );
    this.servers.set(part, server);
    this.everStarted.push(server);
    await server.ready(() => {
      if (part === 'temporal') return server.output.includes('Metrics:');
      if (part === 'worker') return server.output.includes('"msg":"ready"');
      return answers(`${this.urlOf(part)}/healthz`);
    });
  }

  private argumentsOf(part: Part) {
    const { api, psp, temporal, ui } = this.ports;
    if (part === 'temporal') {
      return temporalServerFlags({
        databaseFile: join(this.folder, 'temporal.db'),
        port: temporal,
        uiPort: ui,
      });
    }
    if (part === 'psp') {
      return [
        EVERTILL,
        'sandbox-psp',
        '--port',
        String(psp),
        '--events-url',
        `${this.urlOf('api')}/psp/events`,
      ];
    }
    return [EVERTILL, 'serve', '--test', '--role', part, '--port', String(api)];
  }
}

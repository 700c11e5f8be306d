import { randomBytes } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { steadyPort } from '../../src/dev/steady-port.ts';
import { temporalBinary } from '../../src/dev/temporal-binary.ts';
import { temporalServerFlags } from '../../src/dev/temporal-flags.ts';
import { generateEncryptionKey } from '../../src/secrets/encryption-keys.ts';
import { startBalancer } from './balancer.ts';
import { databaseUrlOf, SHARED_POSTGRES } from './databases.ts';
import { PostgresServer } from './postgres.ts';
import { evertill, EVERTILL, Server } from './processes.ts';
import { makeShopFolder, ShopClient } from './shop.ts';

export const PARTS = ['temporal', 'psp', 'worker', 'api'] as const;
export type Part = (typeof PARTS)[number];

export interface Topology {
  /** A PostgreSQL server of the cluster's own, in place of SQLite. */
  postgres?: boolean;
  /** How many API processes, and how many workers. */
  replicas?: number;
}

/** The place of one process, which outlasts it. */
export interface Member {
  part: Part;
  port: number;
  server?: Server;
  isInService?: boolean;
}

const answers = async (port: number) => (await fetch(`http://127.0.0.1:${port}/healthz`)).ok;

/** Temporal, the sandbox PSP, workers and APIs as separate processes, each of which can be killed and started again. */
export class Cluster extends ShopClient {
  readonly members: Member[] = [];
  /** The output of every process that has run. */
  readonly everStarted: Server[] = [];
  readonly env: Record<string, string>;
  private balancer?: { close(): void };

  private constructor(
    readonly folder: string,
    private readonly ports: Record<'api' | 'psp' | 'temporal' | 'ui', number>,
    private readonly binary: string,
    readonly postgres?: PostgresServer,
  ) {
    super();
    this.env = {
      DATABASE_URL: databaseUrlOf(join(folder, 'data'), postgres?.url) ?? '',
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

  /** No part of the shop runs until `start`, so that `env` can still be changed. */
  static async prepare(
    settings: object = {},
    { postgres, replicas = SHARED_POSTGRES ? 2 : 1 }: Topology = {},
  ) {
    const ports = {
      api: await steadyPort(),
      psp: await steadyPort(),
      temporal: await steadyPort(),
      ui: await steadyPort(),
    };
    const folder = await makeShopFolder({ publicUrl: `http://127.0.0.1:${ports.api}`, ...settings });
    const database = postgres ? await PostgresServer.start() : undefined;
    const cluster = new Cluster(folder, ports, await temporalBinary(console.log), database);

    cluster.members.push({ part: 'temporal', port: ports.temporal }, { part: 'psp', port: ports.psp });
    for (let count = 0; count < replicas; count++) {
      cluster.members.push({ part: 'worker', port: await steadyPort() });
      cluster.members.push({ part: 'api', port: replicas > 1 ? await steadyPort() : ports.api });
    }
    const inService = () => cluster.membersOf('api').flatMap((api) => (api.isInService ? api.port : []));
    if (replicas > 1) cluster.balancer = await startBalancer(ports.api, inService);
    return cluster;
  }

  urlOf(name: keyof Cluster['ports']) {
    return `http://127.0.0.1:${this.ports[name]}`;
  }

  membersOf(part: Part) {
    return this.members.filter((member) => member.part === part);
  }

  async start() {
    await this.revive();
    const { EVERTILL_OPERATOR_KEY: operatorKey, EVERTILL_SANDBOX_KEY: pspKey } = this.env;
    this.connect({ url: this.urlOf('api'), pspUrl: this.urlOf('psp'), operatorKey, pspKey, agentKey: '' });
    this.buyer = (await this.addAgent()).buyer;
    return this;
  }

  /** Naming a part kills all of its processes. */
  async kill(...victims: (Part | Member)[]) {
    const members = victims.flatMap((victim) =>
      typeof victim === 'string' ? this.membersOf(victim) : victim,
    );
    for (const member of members) member.isInService = false;
    await Promise.all(members.map(({ server }) => server?.stop('SIGKILL')));
  }

  /** Starts whatever is not running, and resolves when it is ready. */
  async revive() {
    await this.postgres?.revive();
    const down = () => this.members.filter(({ server }) => !server?.isRunning);
    for (const member of down()) if (member.part === 'temporal') await this.launch(member);
    await Promise.all(down().map((member) => this.launch(member)));
  }

  /** Replaces each worker and each API in turn, as a platform does: out of the balancer, SIGTERM, wait, start. */
  async deploy() {
    for (const member of [...this.membersOf('worker'), ...this.membersOf('api')]) {
      member.isInService = false;
      await sleep(100);
      await member.server?.stop('SIGTERM');
      if (member.server?.child.exitCode !== 0)
        throw new Error(`The ${member.part} did not stop cleanly:\n${member.server?.output.slice(-2000)}`);
      await this.launch(member);
    }
  }

  run(...args: string[]) {
    return evertill(args, this.env);
  }

  /** With `keep`, the folder stays, with Temporal's database, the variables and every process's output. */
  async close({ keep = false } = {}) {
    this.balancer?.close();
    await this.kill(...PARTS);
    await this.postgres?.close();
    if (!keep) return rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
    await writeFile(join(this.folder, 'env.json'), JSON.stringify(this.env));
    for (const [index, { output }] of this.everStarted.entries())
      await writeFile(join(this.folder, `process-${index}.log`), output);
  }

  private async launch(member: Member) {
    const { part, port } = member;
    const program = part === 'temporal' ? this.binary : process.execPath;
    const server = (member.server = new Server(program, this.argumentsOf(member), this.env));
    this.everStarted.push(server);
    await server.ready(() => {
      if (part === 'temporal') return server.output.includes('Metrics:');
      if (part === 'worker') return server.output.includes('"msg":"ready"');
      return answers(port);
    });
    member.isInService = true;
  }

  private argumentsOf({ part, port }: Member) {
    if (part === 'temporal') {
      const databaseFile = join(this.folder, 'temporal.db');
      return temporalServerFlags({ databaseFile, port, uiPort: this.ports.ui });
    }
    const command =
      part === 'psp'
        ? ['sandbox-psp', '--events-url', `${this.urlOf('api')}/psp/events`]
        : ['serve', '--test', '--role', part];
    return [EVERTILL, ...command, '--port', String(port)];
  }
}

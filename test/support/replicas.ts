import { fileURLToPath } from 'node:url';
import { steadyPort } from '../../src/dev/steady-port.ts';
import { startBalancer } from './balancer.ts';
import { Server } from './processes.ts';

const REPLICA = fileURLToPath(new URL('replica.js', import.meta.url));

/** A second API process and a second worker for a `dev` on PostgreSQL. Requests go to the two APIs in turn. */
export class Replicas {
  private servers: Server[] = [];
  private ports: number[] = [];
  private balancer: { close(): void };
  url: string;

  static async prepare() {
    const [replicas, port] = [new Replicas(), await steadyPort()];
    replicas.url = `http://127.0.0.1:${port}`;
    replicas.balancer = await startBalancer(port, () => replicas.ports);
    return replicas;
  }

  /** They end when `dev` does. */
  async join(dev: Server, devUrl: string, data: string, env: Record<string, string>) {
    const port = await steadyPort();
    const start = (role: string) =>
      new Server(process.execPath, [REPLICA, role, data, String(port)], { ...env, EVERTILL_DATA: data });
    const servers = (this.servers = [start('api'), start('worker')]);
    dev.child.once('exit', () => servers.forEach((server) => server.signal('SIGKILL')));
    await Promise.all(servers.map((server) => server.ready(() => server.output.includes('ready'))));
    this.ports = [Number(new URL(devUrl).port), port];
  }

  async close() {
    this.balancer.close();
    await Promise.all(this.servers.map((server) => server.stop()));
  }
}

import { execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { steadyPort } from '../../src/dev/steady-port.ts';
import { postgresProgram } from './databases.ts';
import { Server } from './processes.ts';

/** PostgreSQL will not run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** A real PostgreSQL server on a free port, in a temporary folder. */
export class PostgresServer {
  readonly url: string;
  private server?: Server;

  private constructor(
    private readonly folder: string,
    private readonly port: number,
  ) {
    this.url = `postgres://evertill@127.0.0.1:${port}`;
  }

  static async start() {
    const folder = mkdtempSync(join(tmpdir(), 'evertill-postgres-'));
    if (NOBODY) chownSync(folder, NOBODY.uid, NOBODY.gid);
    // A language's sort order, as most servers have, so that a query that needs the order of bytes shows it.
    const locale = ['--encoding=UTF8', '--locale=C', '--locale-provider=icu', '--icu-locale=en-US'];
    const flags = ['--username=evertill', '--auth=trust', '--no-sync', ...locale];
    execFileSync(postgresProgram('initdb'), [...flags, folder], { ...NOBODY, cwd: folder });
    const postgres = new PostgresServer(folder, await steadyPort());
    await postgres.revive();
    return postgres;
  }

  /** Starts it if it is not running, and resolves when it is ready. */
  async revive() {
    if (this.server?.isRunning) return;
    const flags = ['-D', this.folder, '-h', '127.0.0.1', '-p', String(this.port), '-k', '', '-N', '300'];
    const options = { ...NOBODY, cwd: this.folder, lastSignal: 'SIGQUIT' } as const;
    const server = (this.server = new Server(postgresProgram('postgres'), flags, {}, options));
    await server.ready(() => server.output.includes('ready to accept connections'));
  }

  /** PostgreSQL's own crash: no checkpoint and no goodbye, and recovery from the log on the next start. */
  async crash() {
    await this.server?.stop('SIGQUIT');
  }

  async close() {
    await this.crash();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

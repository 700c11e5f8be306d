import { type ChildProcess, execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { environmentOf } from './databases.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const EVERTILL = `${ROOT}bin/evertill.js`;

/** Polls until the check returns something truthy without throwing. The limit only keeps a failure from hanging. */
export async function eventually<Value>(check: () => Value | Promise<Value>, limitMs = 45_000) {
  const giveUpAt = Date.now() + limitMs;
  for (;;) {
    let failure: unknown = new Error(`Never came true: ${check}`);
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
    if (Date.now() > giveUpAt) throw failure;
    await sleep(50);
  }
}

/** Runs the built command to its end. */
export function evertill(args: string[], env: Record<string, string | undefined> = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: environmentOf(args, env), maxBuffer: 2 ** 28 };
    execFile(process.execPath, [EVERTILL, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
  });
}

/** A server in a process group of its own, which ends at the latest when this process exits. */
export class Server {
  output = '';
  readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;

  constructor(
    command: string,
    args: string[],
    env: Record<string, string | undefined> = {},
    { lastSignal = 'SIGKILL', ...options }: SpawnOptions & { lastSignal?: NodeJS.Signals } = {},
  ) {
    this.child = spawn(command, args, { ...options, detached: true, env: environmentOf(args, env) });
    for (const stream of [this.child.stdout, this.child.stderr])
      stream?.on('data', (text) => (this.output += text));
    const kill = () => this.signal(lastSignal);
    process.on('exit', kill);
    this.exited = once(this.child, 'exit').finally(() => process.off('exit', kill));
  }

  get isRunning() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  async ready<Value>(check: () => Value | Promise<Value>) {
    const value = await eventually(() => !this.isRunning || check(), 80_000);
    if (!this.isRunning) throw new Error(`The server ended before it was ready:\n${this.output}`);
    return value as NonNullable<Value>;
  }

  signal(signal: NodeJS.Signals) {
    if (this.isRunning) process.kill(-Number(this.child.pid), signal);
  }

  async stop(signal: NodeJS.Signals = 'SIGKILL') {
    this.signal(signal);
    await this.exited;
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../../src/client/http.ts';
import type { Json } from '../../test/support/shop.ts';

const MOST_ROUNDS = 200;
const MS_FOR_EACH = 1000;
const PROBE_EVERY_MS = 50;

export type Timed = <Result>(name: string, work: () => Promise<Result>) => Promise<Result>;

/** The body of an answer that must be a success, so that no refusal is timed by mistake. */
export async function ok(reply: Promise<Reply<Json>>): Promise<Json> {
  const { status, body } = await reply;
  if (status >= 300) throw new Error(`The shop answered ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** How long each job took, and how long the shop kept another caller waiting meanwhile. */
export class Timings {
  readonly rows = new Map<string, { times: number[]; stallMs: number }>();

  constructor(private readonly probe: () => Promise<unknown>) {}

  readonly timed: Timed = async (name, work) => {
    const row = this.rows.getOrInsert(name, { times: [], stallMs: 0 });
    const done = new AbortController();
    const probing = this.keepProbing(row, done.signal);
    const startedAt = performance.now();
    try {
      const result = await work();
      row.times.push(performance.now() - startedAt);
      return result;
    } catch (cause) {
      throw new Error(`${name} failed`, { cause });
    } finally {
      done.abort();
      await probing;
    }
  };

  repeat(name: string, work: () => Promise<unknown>) {
    return this.rounds((timed) => timed(name, work));
  }

  /** Repeats a scenario for a second, and at least once. */
  async rounds(scenario: (timed: Timed) => Promise<unknown>, ms = MS_FOR_EACH) {
    const until = performance.now() + ms;
    for (let round = 0; round < MOST_ROUNDS && performance.now() < until; round++) await scenario(this.timed);
  }

  private async keepProbing(row: { stallMs: number }, signal: AbortSignal) {
    while (await sleep(PROBE_EVERY_MS, true, { signal }).catch(() => false)) {
      const sentAt = performance.now();
      await this.probe();
      row.stallMs = Math.max(row.stallMs, performance.now() - sentAt);
    }
  }
}

import type { Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { HttpError } from '../http/http-error.ts';
import { AGENT } from '../temporal/search-attributes.ts';
import type { Limits } from './settings.ts';

const RECOUNT_MS = 30_000;
const RECOUNT_WHEN_FULL_MS = 2000;
const COUNT_WITHIN_MS = 2000;

interface Tally {
  /** Temporal's last count, and those that this process has let in since. */
  open: number;
  countedAt: number;
  counting?: Promise<void>;
}

/** Bounds each agent's open checkouts by Temporal's index, which only an agent at its limit waits for. */
export class OpenCheckouts {
  private readonly tallies = new LRUCache<string, Tally>({ max: 10_000 });

  constructor(
    private readonly limits: Limits,
    private readonly client: Client,
    private readonly log: Logger,
  ) {}

  /** `isRetry` says whether the checkout exists already, in which case its answer is owed. */
  async admit(caller: string, isRetry: () => Promise<boolean>): Promise<void> {
    const limit = this.limits.agents[caller]?.openCheckouts ?? this.limits.openCheckouts;
    const tally = this.tallies.get(caller) ?? { open: 0, countedAt: 0 };
    this.tallies.set(caller, tally);

    if (tally.open < limit) void this.recount(caller, tally, RECOUNT_MS);
    else await this.recount(caller, tally, RECOUNT_WHEN_FULL_MS);

    if (tally.open < limit) tally.open += 1;
    else if (!(await isRetry())) {
      const message = `You may have ${limit} checkouts open at this shop. Complete or cancel one first.`;
      throw new HttpError(429, 'too_many_open_checkouts', message, { retryAfterSeconds: 5 });
    }
  }

  private async recount(caller: string, tally: Tally, afterMs: number): Promise<void> {
    if (Date.now() - tally.countedAt < afterMs) return;
    await (tally.counting ??= this.count(caller, tally));
  }

  private async count(caller: string, tally: Tally): Promise<void> {
    const before = tally.open;
    const query = `${AGENT.name} = ${JSON.stringify(caller)} AND ExecutionStatus = "Running"`;
    try {
      const { count } = await this.client.withDeadline(Date.now() + COUNT_WITHIN_MS, () =>
        this.client.workflow.count(query),
      );
      // The count may or may not include those let in meanwhile, and counting one twice would refuse too early.
      tally.open = Math.max(count, tally.open - before);
    } catch (err) {
      // The tally only ever grows between counts, so keeping it would shut out an agent that closes its checkouts.
      tally.open -= before;
      this.log.warn({ err, caller }, 'could not count open checkouts');
    }
    tally.countedAt = Date.now();
    tally.counting = undefined;
  }
}

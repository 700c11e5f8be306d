import { Semaphore, withTimeout } from 'async-mutex';
import { HttpError } from '../http/http-error.ts';
import type { Limits } from './settings.ts';

/** So few calls are no overload, however slow they are. */
const ALWAYS_TAKEN = 32;

/**
 * Refuses a call at once, where it would only queue up and time out. New checkouts are refused first,
 * so that buyers who have begun can finish.
 */
export class Load {
  private inFlight = 0;
  /** Oldest first. An opening waits for no PSP, so its age is the length of the queue. */
  private readonly openings = new Set<{ since: number }>();

  private readonly turns: Semaphore;

  constructor(
    private readonly limits: Pick<Limits, 'callsInFlight' | 'callsAtOnce'>,
    private readonly answerWithinMs: number,
  ) {
    this.turns = new Semaphore(limits.callsAtOnce);
  }

  async opening<Result>(work: () => Promise<Result>): Promise<Result> {
    const [oldest] = this.openings;
    const waitedMs = oldest ? Date.now() - oldest.since : 0;
    const isBehind = this.openings.size >= ALWAYS_TAKEN && waitedMs > this.answerWithinMs / 2;
    if (isBehind || this.inFlight >= this.limits.callsInFlight) throw overloaded();
    const opening = { since: Date.now() };
    this.openings.add(opening);
    return this.carrying(work).finally(() => this.openings.delete(opening));
  }

  /** A call on a checkout that exists. */
  async carrying<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.inFlight >= 2 * this.limits.callsInFlight) throw overloaded();
    this.inFlight += 1;
    try {
      return await work();
    } finally {
      this.inFlight -= 1;
    }
  }

  /**
   * Hands Temporal only a few calls at a time. Hundreds would share the worker until every workflow task
   * timed out and was tried again, and then none would ever finish.
   */
  async inTurn<Result>(
    { deadline, opens = false }: { deadline: number; opens?: boolean },
    handOver: () => Promise<Result>,
  ): Promise<Result> {
    if (!this.turns.isLocked()) return this.turns.runExclusive(handOver);
    // The last fifth is left for the work itself.
    const patienceMs = 0.8 * Math.max(0, deadline - Date.now());
    return withTimeout(this.turns, patienceMs, overloaded()).runExclusive(handOver, 1, opens ? 0 : 1);
  }
}

function overloaded(): HttpError {
  const message = 'The shop is too busy. Wait, then send the same request again.';
  // Spread out, so that those who are refused together do not come back together.
  return new HttpError(503, 'overloaded', message, { retryAfterSeconds: 1 + Math.floor(Math.random() * 3) });
}

import { setTimeout as sleep } from 'node:timers/promises';
import { type Pace, paced } from '../../pace.ts';

/** A run this short is worth waiting for, and cheap enough to repeat at once. */
const QUICK_MS = 50;
const REST_PER_WORK = 4;

/** Runs background work one run at a time, and keeps slow work to a fifth of the process's time. */
export class Refresher {
  /** How long the last run took. */
  tookMs = 0;
  private readonly stopping = new AbortController();
  private running: Promise<void> | undefined;
  private endedAt = -Infinity;

  constructor(
    private readonly work: (pace: Pace) => Promise<void>,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Starts a run, unless one is under way or ended within the interval. Resolves when that run ends. */
  refresh(intervalMs = 0): Promise<void> {
    const rest = Math.max(intervalMs, this.tookMs > QUICK_MS ? this.tookMs * REST_PER_WORK : 0);
    return performance.now() - this.endedAt < rest ? Promise.resolve() : this.run();
  }

  /** As `refresh`, but waits only for work that is quick. */
  async refreshBriefly(): Promise<void> {
    const run = this.refresh();
    if (this.tookMs <= QUICK_MS) await Promise.race([run, sleep(QUICK_MS, undefined, { ref: false })]);
  }

  /** Starts a run without resting, or joins the one under way. A failure is reported, not thrown. */
  run(): Promise<void> {
    if (this.stopping.signal.aborted) return Promise.resolve();
    const start = performance.now();
    return (this.running ??= this.work(paced(this.stopping.signal))
      .catch((error: unknown) => {
        if (!this.stopping.signal.aborted) this.onFailure(error);
      })
      .finally(() => {
        this.endedAt = performance.now();
        this.tookMs = this.endedAt - start;
        this.running = undefined;
      }));
  }

  /** Resolves when a run that began after this call has ended. */
  async runAfresh(): Promise<void> {
    await this.running;
    await this.run();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }
}

import { setMaxListeners } from 'node:events';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context, Next } from 'koa';
import { z } from 'zod';
import type { Database } from '../db/database.ts';
import { readSetting, writeSetting } from '../db/settings-store.ts';
import { readBytes, validate } from '../http/body.ts';
import { HttpError } from '../http/http-error.ts';

const rate = z.number().min(0).max(1).default(0);

const faultSettings = z.strictObject({
  latency_ms: z.number().min(0).max(600_000).default(0),
  error_rate: rate,
  lost_reply_rate: rate,
});

type FaultSettings = z.output<typeof faultSettings>;

/** Makes the sandbox as unreliable as it is told to be. */
export class Faults {
  private readonly closing = new AbortController();

  private constructor(
    private readonly database: Database,
    public settings: FaultSettings,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  static async load(database: Database): Promise<Faults> {
    const saved = (await readSetting(database.read, 'faults')) ?? '{}';
    return new Faults(database, faultSettings.parse(JSON.parse(saved)));
  }

  async replace(input: unknown): Promise<void> {
    const settings = validate(faultSettings, input);
    await this.database.transaction((sql) => writeSetting(sql, 'faults', JSON.stringify(settings)));
    this.settings = settings;
  }

  readonly inflict = async (ctx: Context, next: Next): Promise<void> => {
    const { latency_ms, error_rate, lost_reply_rate } = this.settings;
    const { signal } = this.closing;
    if (latency_ms > 0) {
      // Read first, so that a slow call takes effect even after its caller has hung up.
      await readBytes(ctx);
      await sleep(latency_ms, undefined, { signal }).catch(() => {
        throw new HttpError(503, 'service_unavailable', 'The sandbox is stopping.');
      });
    }
    if (Math.random() < error_rate) throw new HttpError(500, 'injected_fault', 'An injected fault.');
    if (Math.random() >= lost_reply_rate) return void (await next());

    ctx.respond = false;
    await next().finally(async () => {
      await finished(ctx.res, { signal }).catch(() => undefined);
      ctx.res.destroy();
    });
  };

  /** Hangs up on everyone who is waiting for a slow or lost reply. */
  close(): void {
    this.closing.abort();
  }
}

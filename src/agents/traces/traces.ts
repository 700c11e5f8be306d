import type { Logger } from 'pino';
import type { Database, Sql } from '../../db/database.ts';
import { randomId } from '../../secrets/tokens.ts';
import type { AgentSettings } from '../settings.ts';
import { redact, redactText } from './redact.ts';
import { insertAuditEntry, pruneTraces, saveTrace } from './trace-store.ts';
import type { Step, ToolUse, Trace } from './trace.ts';

const FLUSH_AFTER_MS = 2000;
const FLUSH_AT_COUNT = 200;

/** Redacts and stores traces and the audit log. Batches keep a synced write out of every checkout. */
export class Traces {
  private pending: ((sql: Sql) => Promise<void>)[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly settings: Pick<AgentSettings, 'keepTraces' | 'demoMode'>,
    private readonly log: Logger,
  ) {}

  /** Stored within two seconds. A crash meanwhile loses it. */
  record(trace: Trace): void {
    this.queue((sql) => this.save(sql, trace));
  }

  /** Stored with the caller's transaction. */
  save(sql: Sql, trace: Trace): Promise<void> {
    const { objective, steps, result } = trace;
    return saveTrace(sql, {
      ...trace,
      objective: objective && redactText(objective),
      steps: steps.map((step) => this.shown(step)),
      result: redact(result),
    });
  }

  audit(caller: string, use: ToolUse): void {
    const at = Date.now();
    this.queue((sql) =>
      insertAuditEntry(sql, { ...(redact(use) as ToolUse), id: randomId(`call_${at}`), caller, at }),
    );
  }

  /** Never rejects: a full disk costs these records, and no checkout. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const batch = this.pending.splice(0);
    if (batch.length === 0) return;
    await this.database
      .transaction(async (sql) => {
        for (const write of batch) await write(sql);
        await pruneTraces(sql, this.settings.keepTraces);
      })
      .catch((err: unknown) => this.log.warn({ err, records: batch.length }, 'traces were lost'));
  }

  private queue(write: (sql: Sql) => Promise<void>): void {
    if (this.pending.push(write) === FLUSH_AT_COUNT) setImmediate(() => void this.flush());
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_AFTER_MS).unref();
  }

  private shown(step: Step): Step {
    return redact(this.settings.demoMode ? step : { ...step, rawOutput: undefined }) as Step;
  }
}

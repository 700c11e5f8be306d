import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { request } from 'undici';
import type { Database, Sql } from '../db/database.ts';
import { messageOf } from '../errors.ts';
import { randomId } from '../secrets/tokens.ts';
import { type SandboxEvent, SIGNATURE_HEADER, signEvent } from './wire.ts';

const POLL_MS = 200;
const MAX_RETRY_MS = 5_000;
const TIMEOUT_MS = 10_000;
const BATCH = 20;

interface Unsent {
  id: string;
  payment_intent_id: string;
  failures: number;
}

/** Tells the merchant of changes that it did not ask for, until it answers 2xx. */
export class EventSender {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void> | undefined;

  constructor(
    private readonly options: { database: Database; key: string; eventsUrl?: string; log: Logger },
  ) {
    this.running = options.eventsUrl === undefined ? undefined : this.run(options.eventsUrl);
  }

  /** Call this in the transaction that makes the change, so that neither outlives the other. */
  async announce(sql: Sql, intentId: string): Promise<void> {
    await sql`INSERT INTO unsent_events (id, payment_intent_id, failures, due_at)
              VALUES (${randomId('evt')}, ${intentId}, 0, ${Date.now()})`;
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(url: string): Promise<void> {
    const { database, log } = this.options;
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        const due = await database.read<Unsent>`SELECT id, payment_intent_id, failures FROM unsent_events
                                                WHERE due_at <= ${Date.now()} ORDER BY due_at LIMIT ${BATCH}`;
        await Promise.all(due.map((event) => this.deliver(url, event)));
      } catch (error) {
        log.error({ err: error }, 'The sandbox PSP could not work through its events');
      }
      await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  private async deliver(url: string, { id, payment_intent_id, failures }: Unsent): Promise<void> {
    const { database, log } = this.options;
    try {
      await this.post(url, { id, type: 'payment_intent.changed', payment_intent_id });
    } catch (error) {
      if (failures === 0)
        log.warn({ eventId: id, cause: messageOf(error) }, 'A sandbox event will be sent again');
      const dueAt = Date.now() + Math.min(POLL_MS * 2 ** failures, MAX_RETRY_MS);
      await database.transaction(
        (sql) => sql`UPDATE unsent_events SET failures = ${failures + 1}, due_at = ${dueAt} WHERE id = ${id}`,
      );
      return;
    }
    await database.transaction((sql) => sql`DELETE FROM unsent_events WHERE id = ${id}`);
  }

  private async post(url: string, event: SandboxEvent): Promise<void> {
    const body = JSON.stringify(event);
    const signature = signEvent(this.options.key, body, Math.floor(Date.now() / 1000));
    const response = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', [SIGNATURE_HEADER]: signature },
      body,
      signal: AbortSignal.any([this.stopping.signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    await response.body.dump();
    if (response.statusCode >= 300) throw new Error(`The merchant answered ${response.statusCode}`);
  }
}

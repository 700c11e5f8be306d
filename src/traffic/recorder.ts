import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import { type Checkout, isFinished } from '../checkout/checkout.ts';
import { saveListing } from '../checkout/listing-store.ts';
import type { Database } from '../db/database.ts';
import { pruneMinuteTallies } from '../reports/sales-store.ts';
import { insertExchange, pruneExchanges } from './exchange-store.ts';
import { type Exchange, type RawMessage, redactMessage } from './exchange.ts';

const FLUSH_AFTER_MS = 2000;
const FLUSH_AT_COUNT = 200;
/** While the database is slow, more than this is dropped. */
export const MAX_WAITING = 1000;

export type RawExchange = Omit<Exchange, 'id' | 'request' | 'response'> &
  Record<'request' | 'response', RawMessage>;

/** Stores what only the console reads: agents' calls, and open checkouts. In batches, so that no request waits for it. */
export class Recorder {
  private exchanges: Exchange[] = [];
  private readonly checkouts = new Map<string, Checkout>();
  private readonly process = randomBytes(4).toString('hex');
  private count = 0;
  private timer?: NodeJS.Timeout;
  private flushed = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly secret: string,
    private readonly keep: number,
    private readonly log: Logger,
  ) {}

  exchanged(raw: RawExchange): void {
    if (this.exchanges.length >= MAX_WAITING) return;
    const id = `ex_${raw.at}_${this.process}${String(this.count++ % 1e6).padStart(6, '0')}`;
    const exchange = {
      ...raw,
      id,
      request: redactMessage(raw.request),
      response: redactMessage(raw.response),
    };
    if (this.exchanges.push(exchange) === FLUSH_AT_COUNT) void this.flush();
    this.flushSoon();
  }

  /** A checkout's ending is listed by the transaction that ends it. */
  saw(checkout: Checkout): void {
    if (isFinished(checkout.status)) return void this.checkouts.delete(checkout.id);
    if (this.checkouts.size < MAX_WAITING) this.checkouts.set(checkout.id, checkout);
    this.flushSoon();
  }

  /** Resolves when all that came before is stored. Never rejects: a full disk costs these records, and no checkout. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.flushed = this.flushed.then(() => this.write()));
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_AFTER_MS).unref();
  }

  private async write(): Promise<void> {
    const [exchanges, checkouts] = [this.exchanges.splice(0), [...this.checkouts.values()]];
    this.checkouts.clear();
    if (exchanges.length + checkouts.length === 0) return;
    await this.database
      .transaction(async (sql) => {
        for (const checkout of checkouts) await saveListing(sql, this.secret, checkout);
        for (const exchange of exchanges) await insertExchange(sql, exchange);
        await pruneExchanges(sql, this.keep);
        await pruneMinuteTallies(sql);
      })
      .catch((err: unknown) => this.log.warn({ err, lost: exchanges.length }, 'traffic was not recorded'));
  }
}

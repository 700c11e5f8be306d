import { hash } from 'node:crypto';
import { findAgent } from '../access/agent-store.ts';
import { backoffMs, type Pass } from '../backoff.ts';
import type { Sql } from '../db/database.ts';
import { unseal } from '../secrets/sealing.ts';
import type { Services } from '../services.ts';
import { type AcpProduct, acpProductOf, discontinued } from './acp-feed.ts';
import { type Failure, FeedApi } from './feed-api.ts';
import { homeCountry } from './flat-feeds.ts';
import { type ListingPage, listingPages } from './listings.ts';
import { type Entry, type FeedPush, findEntries, findPush, saveEntry, savePush } from './push-store.ts';

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 3_600_000;
/** Well inside the activity's time limit. The next pass goes on from what this one recorded. */
const PASS_MS = 5 * 60_000;
/** Past this many, the fault is unlikely to be in the products. */
const MAX_REFUSALS = 20;

type PushServices = Pick<Services, 'database' | 'outbound' | 'secret' | 'shop'>;

type Stop = Failure | { kind: 'interrupted' };

interface Change {
  product: AcpProduct;
  digest: string;
}

/** One pass: sends an agent every product that differs from what it was last sent. */
export async function pushFeed(services: PushServices, agentId: string): Promise<Pass> {
  const { read } = services.database;
  const push = await findPush(read, agentId);
  if (!push) return { steps: ['the feed has been removed'] };
  if ((await findAgent(read, agentId))?.disabled)
    return { steps: ['the agent is disabled'], waitMs: push.intervalMs };
  return new FeedPass(services, push).run();
}

class FeedPass {
  private readonly api: FeedApi;
  private readonly endsAt = Date.now() + PASS_MS;
  private sent = 0;
  private refused = 0;

  constructor(
    private readonly services: PushServices,
    private push: FeedPush,
  ) {
    this.api = new FeedApi(services.outbound, push.url, unseal(services.secret, push.sealedToken));
  }

  async run(): Promise<Pass> {
    const stop = await this.sendChanges();
    const steps = [`sent ${this.sent} products`, ...(this.refused > 0 ? [`${this.refused} refused`] : [])];
    if (!stop) {
      await this.update({ failures: 0, error: undefined, syncedAt: Date.now() });
      return { steps, waitMs: this.push.intervalMs };
    }
    if (stop.kind === 'interrupted') return { steps, waitMs: 1 };
    await this.update({ failures: this.push.failures + 1, error: stop.reason });
    const asked = Math.min(stop.retryAfterMs ?? 0, LAST_RETRY_MS);
    const waitMs = Math.max(asked, backoffMs(this.push.failures, FIRST_RETRY_MS, LAST_RETRY_MS));
    return { steps: [...steps, stop.reason], waitMs };
  }

  private async sendChanges(): Promise<Stop | undefined> {
    const { database, shop } = this.services;
    let { feedId } = this.push;
    if (!feedId) {
      const reply = await this.api.create(homeCountry(shop), this.push.setupId);
      if (reply.kind !== 'accepted') return reply;
      if (!reply.id) return { kind: 'failed', reason: 'The agent created a feed but gave no id' };
      feedId = reply.id;
      await this.update({ feedId });
    }
    for await (const page of listingPages(database.read, shop)) {
      const changes = await this.changesIn(page);
      const stop = changes.length > 0 && (await this.send(feedId, changes));
      if (stop) return stop;
    }
    return undefined;
  }

  private async changesIn(page: ListingPage): Promise<Change[]> {
    const { database, shop } = this.services;
    const entries = await findEntries(database.read, this.push.agentId, page);
    const digests = new Map(entries.map(({ id, digest }) => [id, digest]));
    const onSale = new Set(page.listings.map(({ id }) => id));
    return [
      ...entries.filter(({ id }) => !onSale.has(id)).map(discontinued),
      ...page.listings.map((listing) => acpProductOf(listing, shop)),
    ]
      .map((product) => ({ product, digest: hash('sha256', JSON.stringify(product), 'base64') }))
      .filter(({ product, digest }) => digests.get(product.id) !== digest);
  }

  private async send(feedId: string, changes: Change[]): Promise<Stop | undefined> {
    // In doubt before the call: if its answer is lost and the price then changes back, the product is still sent.
    const mayGoOn = Date.now() < this.endsAt && (await this.note(changes, { digest: '' }));
    if (!mayGoOn) return { kind: 'interrupted' };

    const reply = await this.api.upsert(
      feedId,
      changes.map(({ product }) => product),
    );
    if (reply.kind === 'failed') return reply;
    if (reply.kind === 'accepted') {
      this.sent += changes.length;
      await this.note(changes, {});
      return undefined;
    }
    if (changes.length > 1) {
      // Halved until the product at fault stands alone, so that it holds no other back.
      const half = Math.ceil(changes.length / 2);
      return (await this.send(feedId, changes.slice(0, half))) ?? this.send(feedId, changes.slice(half));
    }
    await this.note(changes, { refusal: reply.reason });
    return ++this.refused < MAX_REFUSALS ? undefined : reply;
  }

  private note(changes: Change[], outcome: Partial<Entry>): Promise<boolean> {
    return this.record(async (sql) => {
      for (const { product, digest } of changes)
        await saveEntry(sql, this.push.agentId, { ...product, digest, ...outcome });
    });
  }

  private update(changes: Partial<FeedPush>): Promise<boolean> {
    this.push = { ...this.push, ...changes };
    return this.record((sql) => savePush(sql, this.push));
  }

  /** Writes nothing, and says so, once the operator has changed or removed the feed. */
  private record(write: (sql: Sql) => Promise<void>): Promise<boolean> {
    return this.services.database.transaction(async (sql) => {
      const isCurrent = (await findPush(sql, this.push.agentId))?.setupId === this.push.setupId;
      if (isCurrent) await write(sql);
      return isCurrent;
    });
  }
}

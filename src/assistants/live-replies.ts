import type { Logger } from 'pino';
import type { Database } from '../db/database.ts';
import { saveDraft } from './conversation-store.ts';

const WRITE_AFTER_MS = 120;

/**
 * Passes replies, as they are written, from a worker to whichever API process streams them.
 * All of a worker's replies share one transaction, so that many conversations hold up no checkout.
 */
export class LiveReplies {
  private readonly unsaved = new Map<string, string>();

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
  ) {}

  show(turnId: string, replySoFar: string): void {
    if (this.unsaved.size === 0) setTimeout(() => void this.save(), WRITE_AFTER_MS).unref();
    this.unsaved.set(turnId, replySoFar);
  }

  /** A failure costs only the streaming: the whole reply is stored when its turn ends. */
  private async save(): Promise<void> {
    const take = (): [string, string][] => {
      const replies = [...this.unsaved];
      this.unsaved.clear();
      return replies;
    };
    try {
      await this.database.transaction(async (sql) => {
        for (const [id, reply] of take()) await saveDraft(sql, id, reply);
      });
    } catch (err) {
      take();
      this.log.warn({ err }, 'could not stream a reply');
    }
  }
}

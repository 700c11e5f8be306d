import type { Database } from '../db/database.ts';
import type { EventSender } from './events.ts';

/** What every route of the sandbox needs. */
export interface Sandbox {
  database: Database;
  key: string;
  merchantId: string;
  publicUrl: string;
  events: EventSender;
}

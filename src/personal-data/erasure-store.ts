import type { Sql } from '../db/database.ts';
import { documentsOf, type Page } from '../db/documents.ts';
import { randomId } from '../secrets/tokens.ts';
import type { Identity } from './subject.ts';

export const OBSTACLES = ['unshipped_order', 'running_workflow'] as const;

export interface Obstacle {
  kind: (typeof OBSTACLES)[number];
  id: string;
}

/** One request to erase a buyer. Once it is done, it no longer says whom. */
export interface Erasure {
  id: string;
  identity?: Identity;
  evenUnshipped: boolean;
  waitingFor: Obstacle[];
  /** Passes in a row that had to wait. */
  waits: number;
  /** No workflow that had closed by then mentions the buyer any more. */
  clearedUntil?: number;
  rows: number;
  workflows: number;
  requestedAt: number;
  doneAt?: number;
}

/** A request for a buyer whose erasure is under way joins that one. */
export async function requestErasure(sql: Sql, identity: Identity, evenUnshipped: boolean): Promise<Erasure> {
  const underWay = documentsOf<Erasure>(await sql`SELECT document FROM erasures WHERE done_at IS NULL`);
  const same = underWay.find(
    (each) => each.identity?.email === identity.email && each.identity?.customerId === identity.customerId,
  );
  const now = Date.now();
  const erasure = same ?? { id: randomId(`era_${now}`), identity, rows: 0, workflows: 0, requestedAt: now };
  return save(sql, {
    ...erasure,
    evenUnshipped: evenUnshipped || !!same?.evenUnshipped,
    waitingFor: [],
    waits: 0,
  });
}

export async function changeErasure(sql: Sql, id: string, change: Partial<Erasure>): Promise<void> {
  const erasure = await findErasure(sql, id);
  if (erasure) await save(sql, { ...erasure, ...change });
}

export async function findErasure(sql: Sql, id: string): Promise<Erasure | undefined> {
  return documentsOf<Erasure>(await sql`SELECT document FROM erasures WHERE id = ${id}`)[0];
}

/** Newest first, since an id starts with its time. */
export async function listErasures(sql: Sql, { after, limit }: Page): Promise<Erasure[]> {
  return documentsOf(
    await sql`SELECT document FROM erasures WHERE ${after} = '' OR id < ${after} ORDER BY id DESC LIMIT ${limit}`,
  );
}

async function save(sql: Sql, erasure: Erasure): Promise<Erasure> {
  await sql`INSERT INTO erasures (id, done_at, document) VALUES (${erasure.id}, ${erasure.doneAt}, ${JSON.stringify(erasure)})
            ON CONFLICT (id) DO UPDATE SET done_at = excluded.done_at, document = excluded.document`;
  return erasure;
}

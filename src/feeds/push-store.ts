import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';
import type { AcpProduct, VariantName } from './acp-feed.ts';
import type { ListingPage } from './listings.ts';

/** Where one agent's feed is, and how the last pass over it went. */
export interface FeedPush {
  agentId: string;
  /** New whenever the operator sets the feed up, so that a pass under the old settings records nothing. */
  setupId: string;
  /** The base URL of the agent's feed API. */
  url: string;
  /** Absent until the agent has created a feed. */
  feedId?: string;
  sealedToken: string;
  intervalMs: number;
  syncedAt?: number;
  failures: number;
  error?: string;
}

/** A product as the agent was last sent it. An empty digest means that the agent may or may not have it. */
export interface Entry extends AcpProduct {
  digest: string;
  refusal?: string;
}

interface EntryRow {
  id: string;
  digest: string;
  variants: string;
}

export async function findPush(sql: Sql, agentId: string): Promise<FeedPush | undefined> {
  return documentsOf<FeedPush>(await sql`SELECT document FROM feed_pushes WHERE agent_id = ${agentId}`)[0];
}

export async function savePush(sql: Sql, push: FeedPush): Promise<void> {
  await sql`INSERT INTO feed_pushes (agent_id, document) VALUES (${push.agentId}, ${JSON.stringify(push)})
            ON CONFLICT (agent_id) DO UPDATE SET document = excluded.document`;
}

export async function deletePush(sql: Sql, agentId: string): Promise<void> {
  await sql`DELETE FROM feed_entries WHERE agent_id = ${agentId}`;
  await sql`DELETE FROM feed_pushes WHERE agent_id = ${agentId}`;
}

/** Makes the next pass send everything again. */
export async function doubtEntries(sql: Sql, agentId: string): Promise<void> {
  await sql`UPDATE feed_entries SET digest = '', refusal = NULL WHERE agent_id = ${agentId}`;
}

export async function findEntries(
  sql: Sql,
  agentId: string,
  { after, through }: ListingPage,
): Promise<Entry[]> {
  const rows = await (through === undefined
    ? sql<EntryRow>`SELECT product_id AS id, digest, variants FROM feed_entries
                    WHERE agent_id = ${agentId} AND product_id > ${after}`
    : sql<EntryRow>`SELECT product_id AS id, digest, variants FROM feed_entries
                    WHERE agent_id = ${agentId} AND product_id > ${after} AND product_id <= ${through}`);
  return rows.map((row) => ({ ...row, variants: JSON.parse(row.variants) as VariantName[] }));
}

export async function saveEntry(
  sql: Sql,
  agentId: string,
  { id, digest, variants, refusal }: Entry,
): Promise<void> {
  const names = JSON.stringify(variants.map(({ id, title }) => ({ id, title })));
  await sql`
    INSERT INTO feed_entries (agent_id, product_id, digest, variants, refusal)
    VALUES (${agentId}, ${id}, ${digest}, ${names}, ${refusal})
    ON CONFLICT (agent_id, product_id) DO UPDATE
    SET digest = excluded.digest, variants = excluded.variants, refusal = excluded.refusal`;
}

export function findRefusals(
  sql: Sql,
  agentId: string,
  limit: number,
): Promise<{ id: string; reason: string }[]> {
  return sql`SELECT product_id AS id, refusal AS reason FROM feed_entries
             WHERE agent_id = ${agentId} AND refusal IS NOT NULL ORDER BY product_id LIMIT ${limit}`;
}

import type { Sql } from '../../db/database.ts';
import { documentsOf } from '../../db/documents.ts';
import type { CampaignUpdate } from '../backend.ts';

export type Campaign = { name: string } & CampaignUpdate['fields'];

export async function findCampaign(sql: Sql, name: string): Promise<Campaign | undefined> {
  return documentsOf<Campaign>(await sql`SELECT document FROM campaigns WHERE name = ${name}`)[0];
}

export async function saveCampaign(sql: Sql, campaign: Campaign): Promise<void> {
  await sql`
    INSERT INTO campaigns (name, changed_at, document) VALUES (${campaign.name}, ${Date.now()}, ${JSON.stringify(campaign)})
    ON CONFLICT (name) DO UPDATE SET changed_at = excluded.changed_at, document = excluded.document`;
}

/** The latest changed first. */
export async function listCampaigns(sql: Sql, limit: number): Promise<Campaign[]> {
  return documentsOf(await sql`SELECT document FROM campaigns ORDER BY changed_at DESC, name LIMIT ${limit}`);
}

import type { Sql } from '../db/database.ts';
import { documentsOf, type Page } from '../db/documents.ts';
import { hashKey } from '../secrets/tokens.ts';
import type { Agent } from './agent.ts';

export async function saveAgent(sql: Sql, agent: Agent): Promise<void> {
  await sql`INSERT INTO agents (id, profile_url, document) VALUES (${agent.id}, ${agent.profileUrl}, ${JSON.stringify(agent)})
            ON CONFLICT (id) DO UPDATE SET profile_url = excluded.profile_url, document = excluded.document`;
}

export async function findAgent(sql: Sql, id: string): Promise<Agent | undefined> {
  return documentsOf<Agent>(await sql`SELECT document FROM agents WHERE id = ${id}`)[0];
}

export async function findAgentByKey(sql: Sql, key: string): Promise<Agent | undefined> {
  const rows = await sql`
    SELECT document FROM agents JOIN api_keys ON holder_id = agents.id
    WHERE hash = ${hashKey(key)} AND (expires_at IS NULL OR expires_at > ${Date.now()})`;
  return documentsOf<Agent>(rows)[0];
}

/** Of several agents that share a profile, the one registered first. */
export async function findAgentByProfile(sql: Sql, url: string): Promise<Agent | undefined> {
  const agents = documentsOf<Agent>(
    await sql`SELECT document FROM agents WHERE profile_url = ${url} ORDER BY id`,
  );
  return agents.sort((a, b) => a.createdAt - b.createdAt)[0];
}

export async function listAgents(sql: Sql, { after, limit }: Page): Promise<Agent[]> {
  return documentsOf(await sql`SELECT document FROM agents WHERE id > ${after} ORDER BY id LIMIT ${limit}`);
}

import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';

const RECALLED = 4;
const CONSIDERED = 100;
const KEPT_MS = 30 * 86_400_000;

/** An answer that a model gave and the verifier accepted. */
export interface Memory<Answer = unknown> {
  objective?: string;
  answer: Answer;
  at: number;
}

export interface Shelf {
  agent: string;
  topic: string;
}

export async function remember(
  sql: Sql,
  runId: string,
  { agent, topic }: Shelf,
  memory: Memory,
): Promise<void> {
  await sql`INSERT INTO agent_memories (run_id, agent, topic, created_at, document)
            VALUES (${runId}, ${agent}, ${topic}, ${memory.at}, ${JSON.stringify(memory)})
            ON CONFLICT (run_id) DO NOTHING`;
  await sql`DELETE FROM agent_memories WHERE created_at < ${memory.at - KEPT_MS}`;
}

/** Newest first. */
export async function findMemories<Answer>(sql: Sql, shelf: Shelf, limit: number): Promise<Memory<Answer>[]> {
  return documentsOf(
    await sql`SELECT document FROM agent_memories WHERE agent = ${shelf.agent} AND topic = ${shelf.topic}
              ORDER BY created_at DESC LIMIT ${limit}`,
  );
}

/** The few whose objectives share the most words with this one, and among equals the newest. */
export async function recall(sql: Sql, shelf: Shelf, objective = ''): Promise<Memory[]> {
  const wanted = new Set(wordsOf(objective));
  const shared = (memory: Memory): number =>
    wordsOf(memory.objective).filter((word) => wanted.has(word)).length;
  const memories = await findMemories(sql, shelf, CONSIDERED);
  return memories.sort((a, b) => shared(b) - shared(a)).slice(0, RECALLED);
}

function wordsOf(text = ''): string[] {
  return [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu))];
}

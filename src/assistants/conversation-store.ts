import type { Sql } from '../db/database.ts';
import { type DocumentRow, documentsOf, type Page } from '../db/documents.ts';
import type { Conversation, Turn } from './conversation.ts';

export async function insertConversation(sql: Sql, conversation: Conversation): Promise<void> {
  const { id, owner, customerId, createdAt, expiresAt } = conversation;
  await sql`
    INSERT INTO conversations (id, owner_id, customer_id, created_at, expires_at, document)
    VALUES (${id}, ${owner}, ${customerId}, ${createdAt}, ${expiresAt}, ${JSON.stringify(conversation)})
    ON CONFLICT (id) DO NOTHING`;
}

export async function findConversation(
  sql: Sql,
  id: string,
  owner: string,
): Promise<Conversation | undefined> {
  return documentsOf<Conversation>(
    await sql`SELECT document FROM conversations WHERE id = ${id} AND owner_id = ${owner} AND expires_at > ${Date.now()}`,
  )[0];
}

/** Newest first. */
export async function listConversations(
  sql: Sql,
  owner: string,
  { after, limit }: Page,
): Promise<Conversation[]> {
  const [last] = await sql<{ at: number }>`SELECT created_at AS at FROM conversations WHERE id = ${after}`;
  return documentsOf(
    await sql`
      SELECT document FROM conversations WHERE owner_id = ${owner} AND expires_at > ${Date.now()}
        AND (created_at, id) < (${last?.at ?? Number.MAX_SAFE_INTEGER}, ${after})
      ORDER BY created_at DESC, id DESC LIMIT ${limit}`,
  );
}

type TurnRow = DocumentRow & { draft: string };

/** While a turn runs, its reply is in a column of its own, so that streaming rewrites no document. */
function turnOf({ document, draft }: TurnRow): Turn {
  const turn = JSON.parse(document) as Turn;
  return turn.status === 'running' ? { ...turn, reply: draft } : turn;
}

export async function findTurn(sql: Sql, id: string): Promise<Turn | undefined> {
  return (await sql<TurnRow>`SELECT document, draft FROM turns WHERE id = ${id}`).map(turnOf)[0];
}

/** The latest turns, oldest first. */
export async function listTurns(sql: Sql, conversationId: string, limit: number): Promise<Turn[]> {
  const rows = await sql<TurnRow>`
    SELECT document, draft FROM turns WHERE conversation_id = ${conversationId} ORDER BY position DESC LIMIT ${limit}`;
  return rows.map(turnOf).reverse();
}

export async function countRunningTurns(sql: Sql, owner: string, since: number): Promise<number> {
  const [row] = await sql<{ count: number }>`
    SELECT COUNT(*) AS count FROM turns WHERE status = 'running' AND owner_id = ${owner} AND created_at > ${since}`;
  return Number(row?.count);
}

/** A turn is swept and erased with its conversation, so it repeats what those look for. */
export async function insertTurn(
  sql: Sql,
  { owner, customerId, expiresAt }: Conversation,
  turn: Turn,
): Promise<void> {
  const { id, conversationId, position, status, createdAt } = turn;
  await sql`
    INSERT INTO turns (id, conversation_id, position, owner_id, customer_id, status, created_at, expires_at, document)
    VALUES (${id}, ${conversationId}, ${position}, ${owner}, ${customerId}, ${status}, ${createdAt}, ${expiresAt},
            ${JSON.stringify(turn)})`;
}

/** A turn that has ended never changes. */
export async function changeTurn(sql: Sql, id: string, change: (turn: Turn) => Partial<Turn>): Promise<void> {
  const before = await findTurn(sql, id);
  if (before?.status !== 'running') return;
  const turn = { ...before, ...change(before) };
  await sql`UPDATE turns SET status = ${turn.status}, draft = ${turn.status === 'running' ? turn.reply : ''},
            document = ${JSON.stringify(turn)} WHERE id = ${id}`;
}

export async function saveDraft(sql: Sql, id: string, reply: string): Promise<void> {
  await sql`UPDATE turns SET draft = ${reply} WHERE id = ${id} AND status = 'running'`;
}

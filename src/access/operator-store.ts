import type { Sql } from '../db/database.ts';
import { documentsOf, type Page } from '../db/documents.ts';
import type { Operator } from './operator.ts';

export async function saveOperator(sql: Sql, operator: Operator): Promise<void> {
  await sql`INSERT INTO operators (id, document) VALUES (${operator.id}, ${JSON.stringify(operator)})
            ON CONFLICT (id) DO UPDATE SET document = excluded.document`;
}

export async function findOperator(sql: Sql, id: string): Promise<Operator | undefined> {
  return documentsOf<Operator>(await sql`SELECT document FROM operators WHERE id = ${id}`)[0];
}

export async function findOperatorByKeyHash(sql: Sql, hash: string): Promise<Operator | undefined> {
  const rows = await sql`
    SELECT document FROM operators JOIN api_keys ON holder_id = operators.id
    WHERE hash = ${hash} AND (expires_at IS NULL OR expires_at > ${Date.now()})`;
  return documentsOf<Operator>(rows)[0];
}

export async function listOperators(sql: Sql, { after, limit }: Page): Promise<Operator[]> {
  return documentsOf(
    await sql`SELECT document FROM operators WHERE id > ${after} ORDER BY id LIMIT ${limit}`,
  );
}

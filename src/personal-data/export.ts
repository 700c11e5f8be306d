import type { Services } from '../services.ts';
import { findRows } from './rows.ts';
import { type Identity, Subject } from './subject.ts';
import type { Row } from './tables.ts';

/** A buyer's records as they are stored, by table. A record of someone else's that only mentions them is left out. */
export async function exportBuyer(
  { database, histories, secret }: Services,
  identity: Identity,
): Promise<Record<string, unknown[]>> {
  const subject = new Subject(identity, secret);
  const records: Record<string, unknown[]> = {};
  const add = (name: string, record: unknown): number => (records[name] ??= []).push(record);

  // Before the database, so that a checkout which closes meanwhile is in one or the other.
  for (const run of await histories.find(
    subject,
    [],
    "ExecutionStatus = 'Running' AND WorkflowType = 'checkout'",
  )) {
    const checkout = await histories.checkoutIn(run);
    if (checkout && subject.owns(checkout)) add('open_checkouts', checkout);
  }
  for (const { table, row, isLinked } of (await findRows(database.read, subject)).findings) {
    if (isLinked || !table.keep) add(table.name, recordIn(row));
  }
  return records;
}

function recordIn(row: Row): unknown {
  return typeof row.document === 'string' ? JSON.parse(row.document) : row;
}

import { RowFault } from '../../catalog/import/faults.ts';
import { findTable, readTable } from '../../catalog/import/files/delimited.ts';
import { openText, type TextOptions } from '../../catalog/import/files/text.ts';
import { hasColumns } from '../../catalog/import/formats/format.ts';
import type { Row } from '../../catalog/import/row.ts';
import { UserError } from '../../errors.ts';

const MAX_SKIPPED = 100_000;

export interface Skipped {
  row: number;
  reason: string;
}

/** For each column that a file must have: its usual name, and the keys of every name that it may go by. */
export type NeededColumns = Record<string, string[]>;

/** Streams a delimited file. A row whose reading throws a `RowFault` is skipped, and listed in the answer. */
export async function readRows(
  options: TextOptions,
  needed: NeededColumns,
  read: (row: Row) => void,
): Promise<Skipped[]> {
  const skipped: Skipped[] = [];

  function skip(row: number, reason: string): void {
    if (skipped.push({ row, reason }) < MAX_SKIPPED) return;
    throw new UserError(
      `Too many rows cannot be read. The first is row ${skipped[0]?.row}: ${skipped[0]?.reason}.`,
    );
  }

  function attempt<Result>(row: number, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof RowFault)) throw error;
      return void skip(row, error.message);
    }
  }

  const text = await openText(options, () => undefined);
  try {
    const table = findTable(text.head, [
      { recognises: (columns) => hasColumns(columns, ...Object.values(needed)) },
    ]);
    if (!table)
      throw new UserError(
        `${options.file} needs a header row with the columns ${Object.keys(needed).join(', ')}.`,
      );
    await readTable(text, table, { read }, { skip, attempt });
    return skipped;
  } finally {
    await text.close();
  }
}

/** The value in the first of these columns that has one. */
export function requiredIn(row: Row, what: string, keys: string[]): string {
  const text = row.text(...keys);
  if (text === undefined) throw new RowFault(`it has no ${what}`);
  return text;
}

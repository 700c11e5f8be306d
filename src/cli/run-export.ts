import { pipeline } from 'node:stream/promises';
import { instant } from '../config/fields.ts';
import { UserError } from '../errors.ts';
import { type CsvQuestion, ordersCsv } from '../order-export/csv.ts';
import { openExisting } from './shop-database.ts';

export interface ExportFlags {
  rows: CsvQuestion['rows'];
  from?: string;
  to?: string;
  data: string;
}

export async function runExport({ rows, from, to, data }: ExportFlags): Promise<void> {
  const question = { rows, from: timeIn('--from', from), to: timeIn('--to', to) };
  const database = await openExisting(data);
  try {
    await pipeline(ordersCsv(database.read, question), process.stdout, { end: false });
  } catch (error) {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  } finally {
    await database.close();
  }
}

function timeIn(flag: string, text: string | undefined): number | undefined {
  const { data, error } = instant.optional().safeParse(text);
  if (error) throw new UserError(`${flag}: ${error.issues[0]?.message}.`);
  return data;
}

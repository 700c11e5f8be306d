import { pipeline } from 'node:stream/promises';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAtOnce } from 'csv-parse/sync';
import type { Draft } from '../draft.ts';
import { refusal } from '../faults.ts';
import type { Format, RowReader } from '../formats/format.ts';
import { columnsOf, Row } from '../row.ts';
import type { TextFile } from './text.ts';

const DELIMITERS = [',', '\t', ';', '|'];
const MAX_ROWS_ABOVE_HEADER = 20;
const MAX_ROW_LENGTH = 2 ** 22;

// Quotes are relaxed for the inch marks in unquoted cells, such as 22" TV.
const DIALECT: Options = {
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  max_record_size: MAX_ROW_LENGTH,
};

type Recognisable = Pick<Format, 'recognises'>;

export interface Table<Kind = Recognisable> {
  format: Kind;
  delimiter: string;
  header: string[];
  headerRow: number;
}

/** Finds the delimiter and the row under which a known format's header appears. */
export function findTable<Kind extends Recognisable>(
  head: string,
  formats: readonly Kind[],
): Table<Kind> | undefined {
  const lines = head.split(/\r\n|\n|\r/, MAX_ROWS_ABOVE_HEADER + 1).join('\n');
  for (const delimiter of DELIMITERS) {
    const rows = parseAtOnce(lines, { ...DIALECT, delimiter, skip_records_with_error: true });
    for (const [index, header] of rows.entries()) {
      const columns = columnsOf(header);
      const format = formats.find((candidate) => candidate.recognises(columns));
      if (format) return { format, delimiter, header, headerRow: index + 1 };
    }
  }
  return undefined;
}

/** Rows are numbered as a spreadsheet shows them: a cell with line breaks is still one row. */
export async function readTable(
  text: TextFile,
  table: Table,
  reader: RowReader,
  draft: Pick<Draft, 'attempt' | 'skip'>,
): Promise<void> {
  const { delimiter, header, headerRow } = table;
  const columns = columnsOf(header);
  const parser = parse({ ...DIALECT, delimiter });
  const shortRows: number[] = [];
  let number = 0;
  let lastChunk = '';

  async function* noteEnding(): AsyncGenerator<string> {
    for await (const chunk of text.chunks) if (chunk) yield (lastChunk = chunk);
  }

  function read(cells: string[]): void {
    if (++number <= headerRow || cells.every(isBlank)) return;
    if (cells.every((cell, index) => cell === header[index])) return;
    if (cells.length < header.length) shortRows.push(number);
    if (cells.slice(header.length).every(isBlank)) {
      draft.attempt(number, () => reader.read(new Row(number, columns, cells)));
    } else {
      draft.skip(number, 'it has more cells than the header: a value with a delimiter in it needs quotes');
    }
  }

  try {
    await pipeline(noteEnding(), parser, async (rows: AsyncIterable<string[]>) => {
      for await (const cells of rows) read(cells);
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause = error.code === 'CSV_MAX_RECORD_SIZE' ? 'it is longer than 4 MB' : 'a quote is never closed';
    throw refusal(parser.info.records + 1, `${cause}. The file is cut short or damaged: export it again.`);
  }
  // Some programs leave out empty cells at the end of a row, but then the last row is not the only short one.
  if (shortRows[0] === number && !/[\r\n]$/.test(lastChunk)) {
    throw refusal(
      number,
      'the file is cut short within this row. If the row is whole, end it with a line break.',
    );
  }
}

function isBlank(cell: string): boolean {
  return cell.trim() === '';
}

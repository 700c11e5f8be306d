import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { JSONParser } from '@streamparser/json';
import { messageOf, UserError } from '../../../errors.ts';
import type { Draft } from '../draft.ts';
import { refusal, RowFault } from '../faults.ts';
import { readAcpProduct } from '../formats/acp.ts';
import { google, openai } from '../formats/feeds.ts';
import type { Conventions } from '../formats/format.ts';
import { unrecognised } from '../formats/index.ts';
import { Row } from '../row.ts';
import type { TextFile } from './text.ts';

type JsonRecord = Record<string, unknown>;
type Numbered = [row: number, record: unknown];

/** Reads ACP products or flat feed items, as JSON Lines or from a document. Returns the format's name. */
export async function readJson(text: TextFile, draft: Draft, conventions: Conventions): Promise<string> {
  const flatReader = openai.open(draft, conventions);
  let format: string | undefined;

  function read(number: number, record: unknown): void {
    if (!isRecord(record)) throw new RowFault('it is not a JSON object');
    if ('variants' in record) {
      format ??= 'acp';
      return readAcpProduct(number, record, draft);
    }
    const row = Row.of(
      number,
      Object.entries(record).map(([name, value]) => [name, cellOf(name, value)]),
    );
    format ??= [openai, google].find((flat) => flat.recognises(row.columns))?.name;
    flatReader.read(row);
  }

  for await (const [number, record] of isJsonLines(text.head) ? lines(text) : listed(text)) {
    draft.attempt(number, () => read(number, record));
  }
  if (format === undefined) throw unrecognised();
  if (format !== 'acp') flatReader.finish?.();
  return format;
}

/** In JSON Lines the first line is a whole product. A document may also be one line, but then holds a list. */
function isJsonLines(head: string): boolean {
  const [line = ''] = head.trimStart().split(/[\r\n]/, 1);
  const [beforeList = ''] = line.split(/"(?:products|items)"\s*:\s*\[/, 1);
  return line.startsWith('{') && beforeList === line && /"(id|item_id|variants)"\s*:/.test(line);
}

async function* lines(text: TextFile): AsyncGenerator<Numbered> {
  let number = 0;
  for await (const line of createInterface({ input: Readable.from(text.chunks), crlfDelay: Infinity })) {
    number += 1;
    if (line.trim() !== '') yield [number, parseLine(number, line)];
  }
}

function parseLine(number: number, line: string): unknown {
  try {
    return JSON.parse(line);
  } catch (error) {
    throw refusal(number, `the JSON is cut short or damaged: ${messageOf(error)}.`);
  }
}

/** The elements of a top-level list, or of a `products` list. A row is an element's position. */
async function* listed(text: TextFile): AsyncGenerator<Numbered> {
  const paths = text.head.trimStart().startsWith('[')
    ? ['$.*']
    : ['$.products.*', '$.items.*', '$.*.products.*'];
  const parser = new JSONParser({ paths, keepStack: false });
  const found: Numbered[] = [];
  let number = 0;
  parser.onValue = ({ value }) => void found.push([++number, value]);
  const damaged = (cause: string): UserError =>
    new UserError(`The JSON is cut short or damaged after product ${number}: ${cause}.`);

  for await (const chunk of text.chunks) {
    try {
      parser.write(chunk);
    } catch (error) {
      throw damaged(messageOf(error));
    }
    yield* found.splice(0);
  }
  if (!parser.isEnded) throw damaged('it ends too early');
}

function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function cellOf(name: string, value: unknown): string {
  if (/id$/.test(name) && Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw new RowFault(`its ${name} is too long for a JSON number: write it as a string`);
  }
  return typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
}

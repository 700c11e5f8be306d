import { UserError } from '../../../errors.ts';
import type { Draft } from '../draft.ts';
import type { Conventions } from '../formats/format.ts';
import { FORMATS, unrecognised } from '../formats/index.ts';
import { findTable, readTable } from './delimited.ts';
import { readJson } from './json.ts';
import { openText, type TextFile, type TextOptions } from './text.ts';
import { readXml } from './xml.ts';

export interface FileShape {
  format: string;
  delimiter?: string;
}

/** Streams a file into the draft. Its content tells its format; its name plays no part. */
export async function readFile(
  options: TextOptions & Conventions,
  draft: Draft,
  onRead: (fraction: number) => void,
): Promise<FileShape> {
  const text = await openText(options, onRead);
  try {
    return await readText(text, draft, options);
  } finally {
    await text.close();
  }
}

async function readText(text: TextFile, draft: Draft, conventions: Conventions): Promise<FileShape> {
  const start = text.head.trimStart();
  if (start === '') throw new UserError('The file is empty.');
  if (start.startsWith('<')) return { format: await readXml(text, draft, conventions) };
  if (/^(\{|\[\s*[{\]])/.test(start)) return { format: await readJson(text, draft, conventions) };
  const table = findTable(text.head, FORMATS);
  if (!table) throw unrecognised();
  const reader = table.format.open(draft, conventions);
  await readTable(text, table, reader, draft);
  reader.finish?.();
  return { format: table.format.name, delimiter: table.delimiter };
}

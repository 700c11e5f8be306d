import { SaxesParser } from 'saxes';
import { UserError } from '../../../errors.ts';
import type { Draft } from '../draft.ts';
import { google } from '../formats/feeds.ts';
import type { Conventions } from '../formats/format.ts';
import { unrecognised } from '../formats/index.ts';
import { Row } from '../row.ts';
import type { TextFile } from './text.ts';

const ROOTS = new Set(['rss', 'feed', 'RDF', 'channel']);
const ITEMS = new Set(['item', 'entry']);

interface Item {
  line: number;
  depth: number;
  fields: [name: string, text: string][];
  /** Those without a namespace prefix. */
  plainFields: [name: string, text: string][];
}

/** Reads a Google Merchant feed in RSS or Atom. An item's row is the line on which it starts. */
export async function readXml(text: TextFile, draft: Draft, conventions: Conventions): Promise<string> {
  const reader = google.open(draft, conventions);
  const parser = new SaxesParser();
  let depth = 0;
  let item: Item | undefined;
  let field: [string, string] | undefined;

  parser.on('opentag', ({ name, attributes }) => {
    const localName = name.slice(name.indexOf(':') + 1);
    if (++depth === 1 && !ROOTS.has(localName)) throw unrecognised();
    if (!item && ITEMS.has(localName)) item = { line: parser.line, depth, fields: [], plainFields: [] };
    // Only an item's own children are fields: g:shipping has a g:price too.
    else if (item && depth === item.depth + 1) {
      field = [localName, attributes.href ?? ''];
      // Google's g:id counts before Atom's id.
      (localName === name ? item.plainFields : item.fields).push(field);
    }
  });
  const onText = (part: string): void => void (field && (field[1] += part));
  parser.on('text', onText);
  parser.on('cdata', onText);
  parser.on('closetag', () => {
    depth -= 1;
    if (depth === item?.depth) field = undefined;
    else if (item && depth < item.depth) {
      const row = Row.of(item.line, [...item.fields, ...item.plainFields]);
      draft.attempt(row.number, () => reader.read(row));
      item = undefined;
    }
  });
  parser.on('error', ({ message }) => {
    throw new UserError(`The XML is cut short or damaged, at line ${message}`);
  });

  let isFirst = true;
  for await (const chunk of text.chunks) {
    // Blank lines before the declaration are not XML, but are common in feeds that a template wrote.
    parser.write(isFirst ? chunk.replace(/^(\s*)<\?xml[^>]*>/, '$1') : chunk);
    isFirst = false;
  }
  parser.close();
  reader.finish?.();
  return google.name;
}

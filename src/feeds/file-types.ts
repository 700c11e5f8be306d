import { stringify } from 'csv-stringify/sync';
import type { ShopConfig } from '../config/shop-schema.ts';
import { html } from '../http/html.ts';
import type { Value } from './flat-feeds.ts';

/** Writes a table in pieces. */
export interface FileType {
  head(names: string[], shop: ShopConfig): string;
  rows(names: string[], rows: Value[][]): string;
  tail?: string;
}

const NOT_IN_XML = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

export const FILE_TYPES = {
  jsonl: {
    head: () => '',
    rows: (names, rows) =>
      jsonLines(rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])))),
  },
  csv: delimited(',', textOf),
  // Readers of TSV split on every tab and line break, whatever the quotes.
  tsv: delimited('\t', (value) => textOf(value).replace(/[\t\r\n]+/g, ' ')),
  xml: {
    head: (_names, { name, links }) =>
      '<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>\n' +
      `${element('title', name)}${element('link', new URL(links.terms).origin)}${element('description', name)}\n`,
    rows: (names, rows) =>
      rows
        .map((row) => `<item>${names.map((name, at) => element(`g:${name}`, row[at])).join('')}</item>\n`)
        .join(''),
    tail: '</channel></rss>\n',
  },
} satisfies Record<string, FileType>;

export function jsonLines(records: object[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

/** A cell that starts like a formula gets an apostrophe, so that a spreadsheet keeps it as text. */
function delimited(delimiter: string, cellOf: (value: Value) => string): FileType {
  const write = (rows: Value[][]): string =>
    stringify(
      rows.map((row) => row.map((value) => cellOf(value).trim())),
      { delimiter, escape_formulas: true, quoted_match: /[\r;]/ },
    );
  return { head: (names) => write([names]), rows: (_names, rows) => write(rows) };
}

function element(name: string, value: Value): string {
  return value === undefined ? '' : `<${name}>${escaped(textOf(value))}</${name}>`;
}

function escaped(text: string): string {
  return html`${text.replace(NOT_IN_XML, '')}`.text;
}

function textOf(value: Value): string {
  if (Array.isArray(value)) return value.join(',');
  return typeof value === 'object' ? JSON.stringify(value) : String(value ?? '');
}

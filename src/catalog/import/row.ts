import { quote, RowFault } from './faults.ts';
import { plainInteger } from './numbers.ts';

// Spreadsheets translate TRUE and FALSE into the language that they run in.
const YES = new Set(['1', 'true', 'yes', 'y', 'wahr', 'vrai', 'verdadero', 'vero', 'waar', 'verdadeiro']);
const NO = new Set(['0', 'false', 'no', 'n', 'falsch', 'faux', 'falso', 'onwaar']);

/** `Variant Price`, `variant_price` and `VARIANT PRICE ` are one name; so are `in stock` and `in_stock`. */
export function keyOf(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^\s*g:|[^\p{L}\p{N}]/gu, '');
}

/** The position of each column, by its key. Of two columns with one name, the first counts. */
export type Columns = ReadonlyMap<string, number>;

export function columnsOf(names: readonly string[]): Columns {
  return new Map(names.map((name, index) => [keyOf(name), index] as const).reverse());
}

/** One record of a file. Each method takes column keys, and reads the first of them that has a value. */
export class Row {
  constructor(
    readonly number: number,
    readonly columns: Columns,
    private readonly cells: readonly string[],
  ) {}

  static of(number: number, fields: readonly (readonly [name: string, value: string])[]): Row {
    const cells = fields.map(([, value]) => value);
    return new Row(number, columnsOf(fields.map(([name]) => name)), cells);
  }

  has(...keys: string[]): boolean {
    return keys.some((key) => this.columns.has(key));
  }

  text(...keys: string[]): string | undefined {
    for (const key of keys) {
      const index = this.columns.get(key);
      const value = index === undefined ? undefined : this.cells[index]?.trim();
      // An apostrophe before a number or a formula's sign only tells a spreadsheet to keep it as text.
      if (value) return (/^'([=+\-@]|\d+$)/.test(value) ? value.slice(1) : value).normalize();
    }
    return undefined;
  }

  /** One of a closed set of words, given as keys. */
  choice<Meaning>(label: string, meanings: Record<string, Meaning>, ...keys: string[]): Meaning | undefined {
    const value = this.text(...keys);
    if (value === undefined) return undefined;
    const word = /\p{L}/u.test(value) ? keyOf(value) : plainInteger(value);
    const known = [word, YES.has(word) && 'true', NO.has(word) && 'false'].find(
      (candidate) => candidate && Object.hasOwn(meanings, candidate),
    );
    if (known) return meanings[known];
    throw new RowFault(`${label} is ${quote(value)}, not one of: ${Object.keys(meanings).join(', ')}`);
  }

  flag(label: string, ...keys: string[]): boolean | undefined {
    return this.choice(label, { true: true, false: false }, ...keys);
  }

  /** The values of a comma-separated cell, in which `\,` is a comma. */
  list(...keys: string[]): string[] | undefined {
    return this.text(...keys)
      ?.split(/(?<!\\),/)
      .map((value) => value.trim().replaceAll('\\,', ','))
      .filter(Boolean);
  }
}

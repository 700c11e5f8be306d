import type { Draft } from '../draft.ts';
import type { Columns, Row } from '../row.ts';

/** What a file may leave unsaid. */
export interface Conventions {
  dateOrder?: 'dmy' | 'mdy';
  weightUnit?: string;
}

export interface RowReader {
  read(row: Row): void;
  /** Joins rows that refer to each other, since they may come in any order. */
  finish?(): void;
}

/** A catalog format whose records are flat. */
export interface Format {
  /** Also the default source of its products. */
  name: string;
  recognises(columns: Columns): boolean;
  open(draft: Draft, conventions: Conventions): RowReader;
}

/** A weight with its unit: its own, else its column's, else the one asked for. Magento's default is pounds. */
export function weightOf(
  weight: string | undefined,
  unit: string | undefined,
  { weightUnit }: Conventions,
): string | undefined {
  return weight === undefined || /[a-z]/i.test(weight) ? weight : `${weight} ${unit ?? weightUnit ?? 'lb'}`;
}

/** Whether each group of alternative keys has a column. */
export function hasColumns(columns: Columns, ...groups: string[][]): boolean {
  return groups.every((keys) => keys.some((key) => columns.has(key)));
}

import { fenceable, MAX_FENCED_LENGTH } from '../agents/fence.ts';

/** Leaves room for what a tool's answer adds around a record. */
const BUDGET = MAX_FENCED_LENGTH - 500;
const MAX_PARTS = 30;
const MAX_LABEL_LENGTH = 120;
const PART_ID = /^(.+)#(\d+(?:\.\d+)*)$/s;

interface Variant {
  option_values: Record<string, string>;
}

export interface Part<Row> {
  id: string;
  /** Such as `Color: Red`. */
  label: string;
  variants: Row[];
}

export function fitsFence(value: unknown): boolean {
  return fenceable(value).length <= BUDGET;
}

/** A part's id is its family's, and the way down to it: `shoe#3`, then `shoe#3.1`. */
export function parsePartId(id: string): { familyId: string; path: number[] } | undefined {
  const [, familyId, path] = PART_ID.exec(id) ?? [];
  return familyId && path ? { familyId, path: path.split('.').map(Number) } : undefined;
}

/**
 * Splits by the leading option in which the variants differ. Where that gives too many parts to list,
 * neighbours share one, which splits again in its turn. Each part is smaller than the whole, so every variant is reached.
 */
export function partsOf<Row extends Variant>(familyId: string, path: number[], variants: Row[]): Part<Row>[] {
  const first = variants[0]?.option_values ?? {};
  const option = Object.keys(first).find((name) =>
    variants.some((each) => each.option_values[name] !== first[name]),
  );
  const valueOf = (variant: Row | undefined): string => variant?.option_values[option ?? ''] ?? '';
  const groups = option ? [...Map.groupBy(variants, valueOf).values()] : variants.map((variant) => [variant]);
  const perPart = Math.ceil(groups.length / MAX_PARTS);

  return Array.from({ length: Math.ceil(groups.length / perPart) }, (_, index) => {
    const some = groups.slice(index * perPart, (index + 1) * perPart).flat();
    const values = [...new Set([valueOf(some[0]), valueOf(some.at(-1))])].join(' to ');
    const label = (option ? `${option}: ${values}` : `Part ${index + 1}`).slice(0, MAX_LABEL_LENGTH);
    return { id: `${familyId}#${[...path, index + 1].join('.')}`, label, variants: some };
  });
}

/** The variants of one part, or undefined if the family has no such part. */
export function variantsAt<Row extends Variant>(path: number[], variants: Row[]): Row[] | undefined {
  return path.reduce<Row[] | undefined>(
    (some, step) => some && partsOf('', [], some)[step - 1]?.variants,
    variants,
  );
}

export function optionsIn(variants: Variant[]): Record<string, string[]> {
  const byName = Map.groupBy(
    variants.flatMap((variant) => Object.entries(variant.option_values)),
    ([name]) => name,
  );
  return Object.fromEntries(
    [...byName].map(([name, pairs]) => [name, [...new Set(pairs.map(([, value]) => value))]]),
  );
}

/** Long text would crowd the variants out of the fence. */
export function shortened(text: string | undefined, length: number): string | undefined {
  if (text === undefined) return undefined;
  let kept = text.slice(0, length);
  while (fenceable(kept).length > length * 2) kept = kept.slice(0, kept.length / 2);
  return kept === text ? text : `${kept}…`;
}

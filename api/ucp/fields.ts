import { z } from 'zod';

export const text = z.string().max(256);

/** Reads only the start of a list, so that a huge one is refused as fast as one that is just too long. */
export function firstOf<Item>(list: z.ZodType<Item[]>, count: number): z.ZodType<Item[]> {
  return z.preprocess((given): unknown => (Array.isArray(given) ? given.slice(0, count) : given), list);
}

export function listOf<Item>(item: z.ZodType<Item>, most: number, why?: string): z.ZodType<Item[]> {
  return firstOf(z.array(item).max(most, why), most + 1);
}

/** Many clients write `null` for a field that they leave unset. */
export function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withoutNulls);
  const given = Object.entries(value).filter(([, child]) => child !== null);
  return Object.fromEntries(given.map(([name, child]) => [name, withoutNulls(child)]));
}

export function hasDistinctIds(items: { id?: string }[]): boolean {
  const ids = items.flatMap(({ id }) => id ?? []);
  return new Set(ids).size === ids.length;
}

/** Keeps the ids that the caller gave, and numbers the rest around them. */
export function withIds<Item extends { id?: string }>(
  items: Item[],
  prefix: string,
): (Item & { id: string })[] {
  const taken = new Set(items.map(({ id }) => id));
  let last = 0;
  const nextFree = (): string => {
    while (taken.has(`${prefix}_${++last}`));
    return `${prefix}_${last}`;
  };
  return items.map((item) => ({ ...item, id: item.id ?? nextFree() }));
}

/** A URL from the shop's data as RFC 3986 writes it, which the schemas demand. */
export function uriOf(url: string | undefined): string | undefined {
  return url ? URL.parse(url)?.href : undefined;
}

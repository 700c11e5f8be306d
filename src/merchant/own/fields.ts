import { documentOf } from '../../catalog/product-store.ts';
import { type Product, repriced, type Stocked } from '../../catalog/product.ts';
import { addPause, removePause } from '../../controls/pause-store.ts';
import type { Sql } from '../../db/database.ts';
import { adjustStock, findCountTime, setDocument } from '../../inventory/inventory-store.ts';
import { toDecimal } from '../../money/currency.ts';
import { amountIn } from '../../storefront/amounts.ts';
import type { Actor, ChangeItem, StagedChange } from '../records.ts';
import { type Entry, statusOf } from './listings.ts';

export type Reading = Pick<ChangeItem, 'before' | 'floor' | 'version'>;

export interface Write {
  entry: Entry;
  item: ChangeItem;
  change: StagedChange;
  operator: Actor;
}

/** One thing about a product that a change can set. It is read at staging, and again just before it is written. */
export interface Field {
  /** Whether only a plain product or a variant has it. */
  needsSellable?: true;
  read(sql: Sql, entry: Entry, currency: string): Reading | Promise<Reading>;
  /** Without it, the value must be the same as at staging. */
  stillHolds?(now: string | null, before: string | null): boolean;
  write(sql: Sql, write: Write): Promise<void>;
}

export const TEXT_FIELDS = ['title', 'description', 'brand', 'category', 'tags'] as const;
export type TextField = (typeof TEXT_FIELDS)[number];

const save = (sql: Sql, product: Product): Promise<void> => setDocument(sql, product.id, documentOf(product));

const sellableIn = ({ product }: Entry): Stocked => product as Stocked;

function readPrice(_sql: Sql, entry: Entry, currency: string): Reading {
  const { price, cost, sale } = sellableIn(entry);
  return {
    before: toDecimal(price, currency),
    floor: cost ? toDecimal(cost, currency) : undefined,
    version: JSON.stringify([cost, sale?.price, sale?.startsAt, sale?.endsAt]),
  };
}

const price: Field = {
  needsSellable: true,
  read: readPrice,
  write: (sql, { entry, item, change }) =>
    save(sql, repriced(sellableIn(entry), amountIn(item.after ?? '', change.currency))),
};

const salePrice: Field = {
  needsSellable: true,
  read: readPrice,
  write(sql, { entry, item, change }) {
    const [startsAt, endsAt] = [change.starts_at, change.ends_at].map((at) =>
      at ? Date.parse(at) : undefined,
    );
    const sale = { price: amountIn(item.after ?? '', change.currency), startsAt, endsAt };
    return save(sql, { ...sellableIn(entry), sale });
  },
};

/** Sales go on while a restock waits, so it adds its units to whatever is left. A count or another restock outdates it. */
const stock: Field = {
  needsSellable: true,
  read: async (sql, entry) => ({
    before: sellableIn(entry).stock?.toString() ?? null,
    version: String(await findCountTime(sql, entry.product.id)),
  }),
  stillHolds: (now, before) => now !== null && Number(now) <= Number(before),
  write: (sql, { item }) => adjustStock(sql, item.target, Number(item.after) - Number(item.before)),
};

const status: Field = {
  read: (_sql, entry) => ({
    before: statusOf(entry),
    version: JSON.stringify(entry.variants.flatMap(({ id, paused }) => (paused ? [id] : []))),
  }),
  async write(sql, { entry, item: { target, after }, change, operator }) {
    if (after === 'paused') {
      const pause = { target, reason: change.reason, operatorId: operator.id, since: Date.now() };
      await addPause(sql, { kind: 'product', ...pause });
      return;
    }
    for (const { id } of [entry.product, ...entry.variants])
      await removePause(sql, { kind: 'product', target: id });
  },
};

function text(name: TextField): Field {
  const textOf = (product: Product): string | null => [product[name] ?? []].flat().join(', ') || null;
  const set = (product: Product, value: string | null): Product => ({
    ...product,
    [name]: name === 'tags' ? value?.split(', ') : (value ?? undefined),
  });

  return {
    read: (_sql, { product }) => ({ before: textOf(product) }),
    async write(sql, { entry: { product, variants }, item: { before, after } }) {
      await save(sql, set(product, after));
      if (product.kind !== 'family' || name === 'description') return;
      // A variant holds a copy of what it shares, and its title begins with its family's.
      for (const variant of variants) {
        if (name !== 'title' && textOf(variant) === before) await save(sql, set(variant, after));
        if (name === 'title' && before && variant.title.startsWith(before))
          await save(sql, set(variant, after + variant.title.slice(before.length)));
      }
    },
  };
}

export const FIELDS = {
  price,
  sale_price: salePrice,
  stock,
  status,
  ...(Object.fromEntries(TEXT_FIELDS.map((name) => [name, text(name)])) as Record<TextField, Field>),
};

export type FieldName = keyof typeof FIELDS;

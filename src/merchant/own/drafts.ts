import { ToolRefusal } from '../../agents/tools/tool.ts';
import { findProduct } from '../../catalog/product-store.ts';
import type { Stocked } from '../../catalog/product.ts';
import type { ShopConfig } from '../../config/shop-schema.ts';
import type { Sql } from '../../db/database.ts';
import { scale, WHOLE } from '../../money/arithmetic.ts';
import { toDecimal } from '../../money/currency.ts';
import { findCode } from '../../pricing/discounts.ts';
import { amountIn } from '../../storefront/amounts.ts';
import {
  type CampaignUpdate,
  type InventoryAction,
  type ListingUpdate,
  type PriceUpdate,
  type Promotion,
  UnknownListing,
  VariantRequired,
} from '../backend.ts';
import type { ChangeItem } from '../records.ts';
import { type Campaign, findCampaign } from './campaign-store.ts';
import { type FieldName, FIELDS, TEXT_FIELDS, type TextField } from './fields.ts';
import { type Entry, findEntry, statusOf } from './listings.ts';

const MAX_LABEL_LENGTH = 256;
const VARIANTS_OWN: readonly TextField[] = ['title', 'description'];

export function isTextField(name: string): name is TextField {
  return TEXT_FIELDS.some((field) => field === name);
}

/** Works out the before and after of each item of a change, from Evertill's own catalog. It only reads. */
export class Drafts {
  constructor(
    private readonly sql: Sql,
    private readonly shop: Pick<ShopConfig, 'currency' | 'discounts'>,
  ) {}

  /** A field that is not text becomes an item too, so that the guardrails can name the protected ones. */
  async listingUpdate({ productId, fields }: ListingUpdate): Promise<ChangeItem[]> {
    const entry = await this.entry(productId);
    const { product } = entry;
    return inTurn(Object.entries(fields), async ([field, given]) => {
      if (!isTextField(field)) return { target: productId, field, before: null, after: given };
      if (product.kind === 'variant' && !VARIANTS_OWN.includes(field))
        throw new ToolRefusal(`Variants share their family's ${field}. Edit ${product.familyId} instead.`);
      return this.item(entry, field, tidied(field, given));
    });
  }

  priceUpdate(updates: PriceUpdate[]): Promise<ChangeItem[]> {
    const { currency } = this.shop;
    return inTurn(updates, async ({ productId, price }) => {
      const product = await this.sellable(productId);
      const amount = amountIn(price, currency);
      const fate = product.sale && product.sale.price < amount ? 'stays' : 'ends';
      const item = await this.item(alone(product), 'price', toDecimal(amount, currency));
      return { ...item, note: this.noteOnSale(product, fate) };
    });
  }

  inventoryAction(actions: InventoryAction[]): Promise<ChangeItem[]> {
    const named = new Set(actions.map(({ productId }) => productId));
    return inTurn(actions, async (action) =>
      action.action === 'restock'
        ? this.restock(await this.sellable(action.productId), action.quantity)
        : this.switchOver(await this.entry(action.productId), action.action, named),
    );
  }

  async promotion({ productIds, percentOff }: Promotion): Promise<ChangeItem[]> {
    const entries = await inTurn(productIds, (id) => this.entry(id));
    const left = WHOLE - Math.round((percentOff * WHOLE) / 100);
    const variants = entries.flatMap(({ variants }) => variants.filter(({ active }) => active));
    return inTurn(variants, async (variant) => {
      // Rounded towards the regular price, so that a promotion at the very limit stays within it.
      const nearest = scale(variant.price, left, WHOLE);
      const isShort = BigInt(nearest) * BigInt(WHOLE) < BigInt(variant.price) * BigInt(left);
      const after = toDecimal(nearest + Number(isShort), this.shop.currency);
      return {
        ...(await this.item(alone(variant), 'sale_price', after)),
        note: this.noteOnSale(variant, 'is replaced'),
      };
    });
  }

  async campaign({ name, fields }: CampaignUpdate): Promise<ChangeItem[]> {
    const before = await findCampaign(this.sql, name);
    const code = fields.discount_code && findCode(this.shop.discounts, fields.discount_code)?.code;
    if (fields.discount_code && !code)
      throw new ToolRefusal(`The shop has no discount code ${fields.discount_code}.`);
    const given = Object.entries({ name, ...fields, discount_code: code }).filter(([, value]) => value);
    const { starts_at: startsAt, ends_at: endsAt } = { ...before, ...Object.fromEntries(given) };
    if (startsAt && endsAt && endsAt <= startsAt)
      throw new ToolRefusal('A campaign must end after it starts.');
    return given.map(([field, after = null]) => ({
      target: name,
      field,
      before: before?.[field as keyof Campaign] ?? null,
      after,
      version: JSON.stringify(before ?? null),
    }));
  }

  private restock(product: Stocked, quantity: number): Promise<ChangeItem> {
    if (product.stock === null) throw new ToolRefusal(`The stock of ${product.id} is not counted.`);
    return this.item(alone(product), 'stock', String(product.stock + quantity));
  }

  private async switchOver(
    entry: Entry,
    action: 'pause' | 'activate',
    named: Set<string>,
  ): Promise<ChangeItem> {
    const { product, variants } = entry;
    if (statusOf(entry) === 'off_sale')
      throw new ToolRefusal(
        `${product.id} is a draft or has left the catalog, which only the catalog can change.`,
      );
    const familyId = product.kind === 'variant' ? product.familyId : undefined;
    if (familyId && named.has(familyId))
      throw new ToolRefusal(
        `${familyId} takes in ${product.id}. Name the family or its variants, and not both.`,
      );
    if (familyId && action === 'activate' && (await findProduct(this.sql, familyId))?.paused)
      throw new ToolRefusal(`The whole family ${familyId} is paused. Activate it instead.`);
    const item = await this.item(entry, 'status', action === 'pause' ? 'paused' : 'active');
    return { ...item, note: product.kind === 'family' ? `All ${variants.length} variants.` : undefined };
  }

  private async item(entry: Entry, field: FieldName, after: string | null): Promise<ChangeItem> {
    const { id: target, title } = entry.product;
    return {
      target,
      title,
      field,
      ...(await FIELDS[field].read(this.sql, entry, this.shop.currency)),
      after,
    };
  }

  private noteOnSale({ sale }: Stocked, fate: string): string | undefined {
    if (!sale || (sale.endsAt ?? Infinity) <= Date.now()) return undefined;
    return `Its sale price of ${toDecimal(sale.price, this.shop.currency)} ${fate}.`;
  }

  private async entry(id: string): Promise<Entry> {
    const entry = await findEntry(this.sql, id);
    if (!entry) throw new UnknownListing(id);
    return entry;
  }

  private async sellable(id: string): Promise<Stocked> {
    const { product, variants } = await this.entry(id);
    if (product.kind === 'family')
      throw new VariantRequired(
        id,
        variants.map((variant) => variant.id),
      );
    return product;
  }
}

function alone(product: Stocked): Entry {
  return { product, variants: [product] };
}

function tidied(field: TextField, given: string): string | null {
  if (field === 'description') return given.trim() || null;
  const labels = (field === 'tags' ? given.split(',') : [given]).map((label) =>
    label.replace(/\s+/g, ' ').trim(),
  );
  if (labels.some(({ length }) => length > MAX_LABEL_LENGTH))
    throw new ToolRefusal(`${field} takes at most ${MAX_LABEL_LENGTH} characters.`);
  const text = labels.filter(Boolean).join(', ');
  if (field === 'title' && !text) throw new ToolRefusal('A listing needs a title.');
  return text || null;
}

/** One after another, so that the first fault is the one that is named. */
async function inTurn<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item));
  return results;
}

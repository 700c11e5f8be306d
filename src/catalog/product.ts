import type { Amount } from '../money/arithmetic.ts';

export const MAX_PRODUCT_ID_LENGTH = 255;

interface Listing {
  /** Plain products, families and variants share one id space. */
  id: string;
  title: string;
  /** Plain text. A variant without one shows its family's. */
  description?: string;
  imageUrl?: string;
  url?: string;
  brand?: string;
  category?: string;
  tags?: string[];
  /** False for a draft, or for something taken off sale. */
  active: boolean;
  /** An operator has paused it or its family. It stays listed, as out of stock. */
  paused?: boolean;
}

/** A group of variants. It has no price or stock of its own and cannot be bought. */
export interface Family extends Listing {
  kind: 'family';
  options: Record<string, string[]>;
}

/** What a buyer can put in a checkout: a plain product, or one variant of a family. */
export interface Sellable extends Listing {
  kind: 'plain' | 'variant';
  familyId?: string;
  optionValues?: Record<string, string>;
  sku?: string;
  gtin?: string;
  price: Amount;
  /** Bounds are epoch milliseconds; the end is exclusive. */
  sale?: { price: Amount; startsAt?: number; endsAt?: number };
  cost?: Amount;
  /** Units on hand, reserved ones included. Null when stock is not tracked. */
  stock: number | null;
  /** Keep selling below zero. */
  backorder: boolean;
  digital: boolean;
  /** `standard`, `exempt`, or a class that the shop's tax rates name. */
  taxClass: string;
  weightGrams?: number;
}

export type Product = Family | Sellable;

export type Stocked = Sellable & { reserved: number };

export type StoredProduct = Family | Stocked;

export function priceAt({ price, sale }: Pick<Sellable, 'price' | 'sale'>, now: number): Amount {
  return sale && (sale.startsAt ?? -Infinity) <= now && now < (sale.endsAt ?? Infinity) ? sale.price : price;
}

/** A sale price stays only while it is the lower one. */
export function repriced(product: Sellable, price: Amount): Sellable {
  return { ...product, price, sale: product.sale && product.sale.price < price ? product.sale : undefined };
}

/** How many units can be bought now: `Infinity` for untracked stock and back-orders. */
export function availableUnits(product: Sellable & { reserved?: number }): number {
  if (!product.active || product.paused) return 0;
  if (product.stock === null || product.backorder) return Infinity;
  return Math.max(0, product.stock - (product.reserved ?? 0));
}

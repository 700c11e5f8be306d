import { setImmediate as nextTurn } from 'node:timers/promises';
import { productOf, type ProductRow } from '../catalog/product-store.ts';
import { availableUnits, priceAt, type Stocked, type StoredProduct } from '../catalog/product.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';

const PAGE_SIZE = 100;

type Content = Pick<
  StoredProduct,
  'id' | 'title' | 'description' | 'url' | 'imageUrl' | 'brand' | 'category'
>;

/** Something that an agent can buy, with what it inherits from its family filled in. */
export interface Offer extends Content, Pick<Stocked, 'optionValues' | 'gtin' | 'digital' | 'weightGrams'> {
  price: Amount;
  /** A sale that is on now. */
  sale?: Stocked['sale'];
  availability: 'in_stock' | 'out_of_stock' | 'backorder';
}

/** A family with its variants on sale, or a plain product with itself as its one offer. */
export interface Listing extends Content {
  isFamily: boolean;
  offers: Offer[];
}

/** The listings whose ids come after `after`, up to and with `through`. The last page has no upper end. */
export interface ListingPage {
  after: string;
  through?: string;
  listings: Listing[];
}

/** Everything on sale, a page at a time, so that neither memory nor the event loop is held. */
export async function* listingPages(sql: Sql, shop: ShopConfig): AsyncGenerator<ListingPage> {
  let after: string | undefined = '';
  while (after !== undefined) {
    const rows: ProductRow[] = await sql<ProductRow>`
      SELECT * FROM catalog_rows
      WHERE id > ${after} AND family_id IS NULL ORDER BY id LIMIT ${PAGE_SIZE}`;
    const products = rows.map(productOf);
    const variants = await variantsOf(sql, products);
    const now = Date.now();
    const listings = products
      .map((product) => listingOf(product, variants.get(product.id) ?? [], shop, now))
      .filter(({ offers }) => offers.length > 0);
    const through = products[PAGE_SIZE - 1]?.id;
    yield { after, through, listings };
    after = through;
    await nextTurn();
  }
}

async function variantsOf(sql: Sql, products: StoredProduct[]): Promise<Map<string | undefined, Stocked[]>> {
  const families = new Map<string | undefined, Stocked[]>();
  const ids = products.flatMap(({ kind, id }) => (kind === 'family' ? id : []));
  if (ids.length === 0) return families;
  for (const id of ids) families.set(id, []);
  const rows = await sql<ProductRow>`
    SELECT * FROM catalog_rows WHERE family_id IN (${ids}) ORDER BY family_id, id`;
  for (const variant of rows.map(productOf) as Stocked[]) families.get(variant.familyId)?.push(variant);
  return families;
}

function listingOf(product: StoredProduct, variants: Stocked[], { feeds }: ShopConfig, now: number): Listing {
  const url = feeds.productUrl?.replace('{id}', () => encodeURIComponent(product.id));
  const content = contentOf(product, { url });
  const offers = (product.kind === 'family' ? variants : [product])
    .filter(({ active }) => active)
    .map((each): Offer => ({
      ...contentOf(each, content),
      optionValues: each.optionValues,
      gtin: each.gtin,
      digital: each.digital,
      weightGrams: each.weightGrams,
      ...priceOf(each, now),
      availability: availabilityOf(each),
    }));
  return { ...content, isFamily: product.kind === 'family', offers };
}

function contentOf(own: StoredProduct, inherited: Partial<Content>): Content {
  return {
    id: own.id,
    title: own.title,
    description: own.description ?? inherited.description,
    url: own.url ?? inherited.url,
    imageUrl: own.imageUrl ?? inherited.imageUrl,
    brand: own.brand ?? inherited.brand,
    category: own.category ?? inherited.category,
  };
}

function priceOf(product: Stocked, now: number): Pick<Offer, 'price' | 'sale'> {
  const charged = priceAt(product, now);
  return charged < product.price ? { price: product.price, sale: product.sale } : { price: charged };
}

function availabilityOf(product: Stocked): Offer['availability'] {
  if (availableUnits({ ...product, backorder: false }) > 0) return 'in_stock';
  return availableUnits(product) > 0 ? 'backorder' : 'out_of_stock';
}

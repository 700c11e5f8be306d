import { gtinOf, optionsOf, plainText, webUrl } from '../content.ts';
import type { Content, Draft, Offer } from '../draft.ts';
import { quote, RowFault } from '../faults.ts';
import { givenId, titleId, variantId } from '../ids.ts';
import { plainInteger } from '../numbers.ts';
import { keyOf, type Row } from '../row.ts';
import { saleOf } from '../sale-window.ts';
import { type Conventions, type Format, hasColumns, type RowReader, weightOf } from './format.ts';

const PUBLISHED = { true: true, false: false, '-1': false, '2': false };
const IN_STOCK = { true: true, false: false, backorder: true, instock: true, outofstock: false };
const BACKORDERS = { true: true, false: false, notify: true };
const TAXED = { taxable: true, shipping: false, none: false };
const WEIGHT_UNITS = ['kg', 'g', 'lbs', 'lb', 'oz'];

export const woocommerce: Format = {
  name: 'woocommerce',
  recognises: (columns) => hasColumns(columns, ['name'], ['regularprice']),
  open: (draft, conventions) => new WooCommerceReader(draft, conventions),
};

/** What a variable product's variations take from it, besides content. */
type Variable = Pick<Offer, 'id' | 'row' | 'quantity' | 'backorder' | 'taxClass' | 'weight'>;

interface Variation {
  offer: Offer;
  /** A SKU, or `id:` and a WooCommerce ID. */
  parent: string;
}

class WooCommerceReader implements RowReader {
  private readonly variables = new Map<string, Variable>();
  private readonly variations: Variation[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly conventions: Conventions,
  ) {}

  read(row: Row): void {
    const types = row.list('type')?.map(keyOf) ?? [];
    const [type = 'simple'] = types.filter((name) => name !== 'virtual' && name !== 'downloadable');
    if (type === 'variable') return this.readVariable(row);
    if (type !== 'simple' && type !== 'variation') {
      throw new RowFault(`its type is ${quote(type)}; only simple products and variations can be sold`);
    }
    const offer = { ...this.offerOf(row), digital: types.includes('virtual') };
    if (type === 'simple') {
      this.draft.add({ ...offer, ...identityOf(row) });
      return;
    }
    const parent = row.text('parent');
    if (parent === undefined) throw new RowFault('it is a variation without a parent');
    const attributes = attributesOf(row);
    for (const [name, value] of attributes) {
      if (name && !value)
        this.draft.warn(row.number, `it stands for any ${quote(name)}, which a buyer cannot choose`);
    }
    // WooCommerce derives a variation's name from its parent's, but leaves out three or more options.
    const variation = {
      ...offer,
      ...identityOf(row, ''),
      title: undefined,
      optionValues: optionsOf(attributes),
    };
    this.variations.push({ offer: this.draft.add(variation), parent });
  }

  finish(): void {
    for (const { offer, parent } of this.variations) {
      const variable = this.variables.get(parent.toLowerCase().replace(/^id: /, 'id:'));
      offer.parentId = variable?.id ?? parent;
      offer.id ||= variantId(offer.parentId, Object.values(offer.optionValues ?? { any: 'any' }));
      if (variable) this.inherit(offer, variable);
    }
    const variations = Map.groupBy(this.draft.offers, ({ parentId }) => parentId);
    for (const variable of new Set(this.variables.values())) {
      this.shareStock(variable, variations.get(variable.id) ?? []);
    }
  }

  private readVariable(row: Row): void {
    const { id } = identityOf(row);
    const variable = {
      ...this.termsOf(row),
      id,
      row: row.number,
    };
    this.draft.addParent({ ...contentOf(row), id, active: isPublished(row) });
    const number = numberOf(row);
    for (const reference of [row.text('sku'), number, number && `id:${number}`]) {
      if (reference) this.variables.set(reference.toLowerCase(), variable);
    }
  }

  private offerOf(row: Row): Omit<Offer, 'id'> {
    const price = row.text('regularprice');
    if (price === undefined) throw new RowFault('it has no regular price');
    const sale = {
      price: row.text('saleprice'),
      from: row.text('datesalepricestarts'),
      to: row.text('datesalepriceends'),
    };
    return {
      ...contentOf(row),
      ...this.termsOf(row),
      row: row.number,
      active: isPublished(row),
      sku: row.text('sku'),
      gtin: gtinOf(row.text('gtinupceanorisbn')),
      price,
      sale: saleOf(row.number, sale, this.conventions),
      cost: row.text('costofgoods'),
      soldOut: row.choice('In stock?', IN_STOCK, 'instock') === false,
    };
  }

  private termsOf(row: Row): Pick<Offer, 'quantity' | 'backorder' | 'taxClass' | 'weight'> {
    const unit = WEIGHT_UNITS.find((name) => row.has(`weight${name}`));
    const weight = row.text(`weight${unit ?? ''}`);
    const stock = row.text('stock');
    const taxClass = row.text('taxclass')?.toLowerCase().replace(/\s+/g, '-') ?? 'standard';
    const isExempt = row.choice('Tax status', TAXED, 'taxstatus') === false || taxClass === 'zero-rate';
    return {
      quantity: stock?.toLowerCase() === 'parent' ? undefined : stock,
      backorder: row.choice('Backorders allowed?', BACKORDERS, 'backordersallowed'),
      taxClass: isExempt ? 'exempt' : taxClass,
      weight: weightOf(weight, unit, this.conventions),
    };
  }

  private inherit(offer: Offer, variable: Variable): void {
    offer.weight ??= variable.weight;
    if (offer.taxClass === 'parent' || variable.taxClass === 'exempt') offer.taxClass = variable.taxClass;
  }

  /** Evertill counts stock by variant. Dividing a common count can never sell more than there is. */
  private shareStock({ row, quantity, backorder }: Variable, offers: Offer[]): void {
    if (quantity === undefined) return;
    const sharing = offers.filter((offer) => offer.quantity === undefined && offer.active && !offer.soldOut);
    for (const offer of offers) if (offer.quantity === undefined) offer.quantity = '0';
    for (const [index, offer] of sharing.entries()) {
      Object.assign(offer, { quantity, backorder, share: { index, of: sharing.length } });
    }
    if (sharing.length > 1) this.draft.warn(row, 'its stock is divided evenly among its variations');
  }
}

/** The SKU, else WooCommerce's ID, else the name. */
function identityOf(row: Row, lastResort?: string): Pick<Offer, 'id' | 'spareId'> {
  const [sku, number, name] = [row.text('sku'), numberOf(row), row.text('name')];
  const spareId = number && givenId(`woo-${number}`);
  const id = (sku && givenId(sku)) ?? spareId ?? lastResort ?? (name && titleId(name));
  if (id === undefined) throw new RowFault('it has no SKU, ID or name');
  return { id, spareId };
}

function numberOf(row: Row): string | undefined {
  const number = row.text('id');
  return number && plainInteger(number);
}

function isPublished(row: Row): boolean {
  return row.choice('Published', PUBLISHED, 'published') ?? true;
}

function contentOf(row: Row): Content {
  return {
    title: plainText(row.text('name')),
    // The exporter writes a line break as \n, and a literal \n as \\n.
    description: plainText(
      row
        .text('description', 'shortdescription')
        ?.replace(/\\\\n|\\n/g, (found) => (found === '\\n' ? '\n' : '\\n')),
    ),
    imageUrl: webUrl(row.list('images')?.[0]),
    brand: row.list('brands')?.[0],
    category: plainText(row.list('categories')?.[0]),
    tags: row.list('tags'),
  };
}

function attributesOf(row: Row): [name: string | undefined, values: string | undefined][] {
  const attributes: ReturnType<typeof attributesOf> = [];
  for (let number = 1; row.has(`attribute${number}name`); number++) {
    attributes.push([row.text(`attribute${number}name`), row.list(`attribute${number}values`)?.join(', ')]);
  }
  return attributes;
}

import { optionsOf, plainText, webUrl } from '../content.ts';
import type { Content, Draft, Offer } from '../draft.ts';
import { quote, RowFault } from '../faults.ts';
import { givenId } from '../ids.ts';
import { keyOf, type Row } from '../row.ts';
import { saleOf } from '../sale-window.ts';
import { type Conventions, type Format, hasColumns, type RowReader, weightOf } from './format.ts';

const ONLINE = { true: true, false: false, '2': false, enabled: true, disabled: false };
const BACKORDERS = { true: true, false: false, '2': true };
const TAX_CLASSES = new Map([
  ['taxable-goods', 'standard'],
  ['none', 'exempt'],
  ['0', 'exempt'],
]);

export const magento: Format = {
  name: 'magento',
  recognises: (columns) =>
    hasColumns(
      columns,
      ['sku'],
      ['name'],
      ['price'],
      ['producttype'],
      ['attributesetcode', 'productonline', 'qty'],
    ),
  open: (draft, conventions) => new MagentoReader(draft, conventions),
};

/** A configurable product lists its children, which are simple products with rows of their own. */
class MagentoReader implements RowReader {
  /** By SKU in lower case, since Magento ignores its case. */
  private readonly links = new Map<string, Pick<Offer, 'optionValues'> & { parentId: string }>();
  private readonly skus = new Set<string>();
  private readonly onlyAsVariant = new Set<Offer>();
  private readonly storeViewRows: Row[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly conventions: Conventions,
  ) {}

  read(row: Row): void {
    if (row.text('storeviewcode') === undefined) this.readProduct(row);
    else if (this.isOverride(row)) this.skipOverride(row);
    else this.storeViewRows.push(row);
  }

  finish(): void {
    // Files written by hand often put a product's only row under a store view.
    for (const row of this.storeViewRows) {
      if (this.isOverride(row)) this.skipOverride(row);
      else this.draft.attempt(row.number, () => this.readProduct(row));
    }
    for (const offer of this.draft.offers) {
      const link = this.links.get(offer.id.toLowerCase());
      if (link) Object.assign(offer, link);
      else if (offer.active && this.onlyAsVariant.has(offer)) {
        offer.active = false;
        this.draft.warn(
          offer.row,
          'off sale, as it is not visible individually and belongs to no configurable',
        );
      }
    }
  }

  private isOverride(row: Row): boolean {
    return this.skus.has(row.text('sku')?.toLowerCase() ?? '');
  }

  private skipOverride(row: Row): void {
    this.draft.skip(row.number, 'it overrides a product for one store view');
  }

  private readProduct(row: Row): void {
    const sku = row.text('sku');
    if (sku === undefined) throw new RowFault('it has no SKU');
    this.skus.add(sku.toLowerCase());
    const type = keyOf(row.text('producttype') ?? 'simple');
    const active = row.choice('product_online', ONLINE, 'productonline') ?? true;
    if (type === 'configurable') return this.readConfigurable(row, givenId(sku), active);
    if (!['simple', 'virtual', 'downloadable'].includes(type)) {
      throw new RowFault(
        `its type is ${quote(type)}; only simple, virtual and downloadable products can be sold`,
      );
    }
    const price = row.text('price');
    if (price === undefined) throw new RowFault('it has no price');
    const taxClass = row.text('taxclassname')?.toLowerCase().replace(/\s+/g, '-');
    const offer = this.draft.add({
      ...contentOf(row),
      ...stockOf(row),
      row: row.number,
      id: givenId(sku),
      sku,
      active,
      price,
      sale: this.saleOf(row),
      cost: row.text('cost') ?? pairsOf(row.text('additionalattributes')).get('cost'),
      digital: type !== 'simple',
      taxClass: taxClass && (TAX_CLASSES.get(taxClass) ?? taxClass),
      weight: weightOf(row.text('weight'), undefined, this.conventions),
    });
    if (keyOf(row.text('visibility') ?? '') === 'notvisibleindividually') this.onlyAsVariant.add(offer);
  }

  private readConfigurable(row: Row, parentId: string, active: boolean): void {
    const variations = row.text('configurablevariations')?.split('|') ?? [];
    if (variations.length === 0) throw new RowFault('it is a configurable product without variations');
    const labels = pairsOf(row.text('configurablevariationlabels'));
    this.draft.addParent({ ...contentOf(row), id: parentId, active });
    for (const variation of variations) {
      const pairs = pairsOf(variation);
      const sku = pairs.get('sku')?.toLowerCase() ?? '';
      const options = [...pairs].filter(([code]) => code !== 'sku' && code !== 'default');
      // A child of two configurables goes to the same one whatever the order of the rows.
      if ((this.links.get(sku)?.parentId ?? parentId) < parentId) continue;
      const optionValues = optionsOf(options.map(([code, value]) => [labels.get(code) ?? code, value]));
      this.links.set(sku, { parentId, optionValues });
    }
  }

  /** Magento's special prices run for whole days, whatever time is written. */
  private saleOf(row: Row): Offer['sale'] {
    const day = (key: string): string | undefined => row.text(key)?.replace(/(T|,?\s)\d\d?:\d\d.*/, '');
    const sale = {
      price: row.text('specialprice'),
      from: day('specialpricefromdate'),
      to: day('specialpricetodate'),
    };
    return saleOf(row.number, sale, this.conventions);
  }
}

/** Where a row defers to the store's settings, Magento's defaults apply: stock is managed, without back-orders. */
function stockOf(row: Row): Pick<Offer, 'quantity' | 'soldOut' | 'backorder'> {
  const isOwn = (key: string): boolean => row.flag(key, keyOf(key)) !== true;
  if (isOwn('use_config_manage_stock') && row.flag('manage_stock', 'managestock') === false) return {};
  return {
    quantity: row.has('qty') ? (row.text('qty') ?? '0') : undefined,
    soldOut: row.flag('is_in_stock', 'isinstock') === false,
    backorder:
      isOwn('use_config_backorders') && row.choice('allow_backorders', BACKORDERS, 'allowbackorders'),
  };
}

function contentOf(row: Row): Content {
  return {
    title: plainText(row.text('name')),
    description: plainText(row.text('description', 'shortdescription')),
    imageUrl: webUrl(row.text('baseimage')),
    // Each path starts with the store's root category, which buyers never see.
    category: row.list('categories')?.[0]?.split('/').slice(1).join(' > ') || undefined,
  };
}

/** `size=XS,color=Black`. A comma that no `name=` follows is part of a value. */
function pairsOf(text: string | undefined): Map<string, string> {
  const pairs = text?.split(/,(?=\s?\w+=)/).map((pair) => pair.split('=')) ?? [];
  return new Map(
    pairs.map(([name = '', ...value]) => [
      name.trim(),
      value
        .join('=')
        .trim()
        .replace(/^"(.*)"$/, '$1'),
    ]),
  );
}

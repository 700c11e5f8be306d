import { gtinOf, optionsOf, plainText, webUrl } from '../content.ts';
import type { Draft, Offer, Parent } from '../draft.ts';
import { RowFault } from '../faults.ts';
import { givenId, titleId, variantId } from '../ids.ts';
import type { Row } from '../row.ts';
import { type Format, hasColumns, type RowReader, weightOf } from './format.ts';

// Each column has its old name first, then its new one.
const HANDLE = ['handle', 'urlhandle'];
const PRICE = ['variantprice', 'price'];
const SKU = ['variantsku', 'sku'];
const TRACKER = ['variantinventorytracker', 'inventorytracker'];
const QUANTITY = ['variantinventoryqty', 'inventoryquantity'];
const POLICY = ['variantinventorypolicy', 'continuesellingwhenoutofstock', 'inventorypolicy'];
const IMAGE = ['imagesrc', 'productimageurl'];
const OPTION_NAMES = ['option1name', 'option2name', 'option3name'];
const OPTION_VALUES = ['option1value', 'option2value', 'option3value'];

const STATUSES = { active: true, unlisted: true, draft: false, archived: false };
const POLICIES = { continue: true, deny: false, true: true, false: false };

export const shopify: Format = {
  name: 'shopify',
  recognises: (columns) => hasColumns(columns, ['title'], PRICE, [...HANDLE, 'variantprice', 'option1value']),
  open: (draft) => new ShopifyReader(draft),
};

/** A product is the rows with one handle. The one with a title describes it and names its options. */
class ShopifyReader implements RowReader {
  private readonly optionNames = new Map<string, (string | undefined)[]>();
  private readonly optionValues = new Map<Offer, (string | undefined)[]>();

  constructor(private readonly draft: Draft) {}

  read(row: Row): void {
    const handle = handleOf(row);
    const title = row.text('title');
    if (title !== undefined && !this.draft.parents.has(handle)) {
      this.draft.addParent(parentOf(row, handle, title));
      this.optionNames.set(
        handle,
        OPTION_NAMES.map((key) => row.text(key)),
      );
    }
    const price = row.text(...PRICE);
    if (price === undefined) {
      const isExtraImage = row.text(...IMAGE) && !row.text('title', ...OPTION_VALUES, ...SKU);
      if (isExtraImage) return;
      throw new RowFault('it has no price');
    }
    const offer = this.draft.add(offerOf(row, handle, price));
    if (offer.countUnknown) {
      this.draft.warn(
        row.number,
        'its stock is tracked, but it has no quantity, so a new product starts at 0',
      );
    }
    this.optionValues.set(
      offer,
      OPTION_VALUES.map((key) => row.text(key)),
    );
  }

  // SKUs are optional in Shopify and need not be unique. The handle and option values are what name a variant.
  finish(): void {
    for (const [offer, values] of this.optionValues) {
      const names = this.optionNames.get(offer.id) ?? [];
      const title = this.draft.parents.get(offer.id)?.title;
      const [first = 'Default Title', ...others] = values.filter((value) => value !== undefined);
      const isPlaceholder = /^default title$/i.test(first) || (names[0] === 'Title' && first === title);
      if (isPlaceholder && others.length === 0) continue;
      offer.id = variantId(offer.id, [first, ...others]);
      offer.optionValues = optionsOf(values.map((value, at) => [names[at] ?? `Option ${at + 1}`, value]));
    }
  }
}

function handleOf(row: Row): string {
  const handle = row.text(...HANDLE);
  if (handle !== undefined) return givenId(handle.toLowerCase());
  const title = row.text('title');
  if (title === undefined) throw new RowFault('it has neither a handle nor a title');
  return titleId(title);
}

function parentOf(row: Row, id: string, title: string): Parent {
  const isPublished = row.flag('Published', 'published', 'publishedononlinestore') ?? true;
  return {
    id,
    title,
    description: plainText(row.text('bodyhtml', 'description')),
    imageUrl: webUrl(row.text(...IMAGE)),
    brand: row.text('vendor'),
    category: row.text('productcategory', 'type'),
    tags: row.list('tags'),
    active: (row.choice('Status', STATUSES, 'status') ?? true) && isPublished,
  };
}

function offerOf(row: Row, handle: string, price: string): Offer {
  const quantity = row.text(...QUANTITY);
  const isTracked = row.has(...TRACKER) ? row.text(...TRACKER) !== undefined : quantity !== undefined;
  const grams = row.text('variantgrams', 'weightvaluegrams');
  return {
    row: row.number,
    id: handle,
    parentId: handle,
    active: true,
    sku: row.text(...SKU),
    gtin: gtinOf(row.text('variantbarcode', 'barcode')),
    imageUrl: webUrl(row.text('variantimage', 'variantimageurl')),
    price,
    cost: row.text('costperitem'),
    quantity: isTracked ? quantity : undefined,
    // A shop with several locations exports its stock in another file.
    countUnknown: isTracked && quantity === undefined,
    backorder: row.choice('Inventory policy', POLICIES, ...POLICY),
    digital: row.flag('Requires shipping', 'variantrequiresshipping', 'requiresshipping') === false,
    taxClass: row.flag('Taxable', 'varianttaxable', 'chargetax') === false ? 'exempt' : undefined,
    weight: weightOf(grams, 'g', {}),
  };
}

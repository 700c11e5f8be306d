import { gtinOf, optionsOf, plainText, webUrl } from '../content.ts';
import type { Content, Draft, Offer } from '../draft.ts';
import { quote, RowFault } from '../faults.ts';
import { givenId } from '../ids.ts';
import type { Row } from '../row.ts';
import { saleOf } from '../sale-window.ts';
import { type Conventions, type Format, hasColumns, type RowReader, weightOf } from './format.ts';

// OpenAI's flat feed began as Google's with additions, and later renamed some columns.
const ID = ['id', 'itemid'];
const CHECKOUT = ['iseligiblecheckout', 'enablecheckout'];

const IS_AVAILABLE = {
  instock: true,
  outofstock: false,
  preorder: true,
  backorder: true,
  availablefororder: true,
  limitedavailability: true,
  discontinued: false,
  unknown: false,
};

/** Colour and size are always options. The others are only where they tell variants apart. */
const ATTRIBUTES = { Material: 'material', Pattern: 'pattern', Gender: 'gender', 'Age group': 'agegroup' };

export const google: Format = {
  name: 'google',
  recognises: (columns) => hasColumns(columns, ['id'], ['price'], ['availability', 'link', 'imagelink']),
  open: (draft, conventions) => new FeedReader(draft, conventions),
};

export const openai: Format = {
  ...google,
  name: 'openai',
  recognises: (columns) =>
    hasColumns(columns, ID, ['price'], [...CHECKOUT, 'iseligiblesearch', 'enablesearch', 'sellername']) ||
    hasColumns(columns, ['itemid'], ['price'], ['availability']),
};

/** Every row can be bought. Rows with one group id form a family, which the first of them describes. */
class FeedReader implements RowReader {
  constructor(
    private readonly draft: Draft,
    private readonly conventions: Conventions,
  ) {}

  read(row: Row): void {
    const [id, price, group] = [row.text(...ID), priceOf(row, 'price'), row.text('itemgroupid', 'groupid')];
    if (id === undefined) throw new RowFault('it has no id');
    if (price === undefined) throw new RowFault('it has no price');
    const content = contentOf(row);
    const parentId = group && givenId(`group-${givenId(group)}`);
    const { active } = this.draft.add({
      ...content,
      row: row.number,
      id: givenId(id),
      parentId,
      optionValues: parentId ? optionValuesOf(row) : undefined,
      sku: id,
      gtin: gtinOf(row.text('gtin')),
      active: row.flag('The checkout flag', ...CHECKOUT) ?? true,
      price,
      sale: this.saleOf(row),
      cost: priceOf(row, 'costofgoodssold'),
      quantity: row.text('inventoryquantity', 'quantity', 'quantitytosellonfacebook'),
      soldOut: row.choice('Availability', IS_AVAILABLE, 'availability') === false,
      backorder: /^back.?order$/i.test(row.text('availability') ?? ''),
      digital: row.flag('is_digital', 'isdigital'),
      weight: weightOf(
        row.text('shippingweight', 'productweight', 'weight'),
        row.text('itemweightunit'),
        this.conventions,
      ),
    });
    if (!active) this.draft.warn(row.number, 'off sale, as the feed turns its checkout off');
    if (parentId) {
      this.draft.addParent({
        ...content,
        id: parentId,
        title: row.text('itemgrouptitle') ?? content.title,
        active: true,
      });
    }
  }

  finish(): void {
    for (const [parentId, offers] of Map.groupBy(this.draft.offers, (offer) => offer.parentId)) {
      if (parentId === undefined) continue;
      const common = Object.keys(ATTRIBUTES).filter(
        (name) => new Set(offers.map(({ optionValues }) => optionValues?.[name])).size === 1,
      );
      for (const offer of offers) {
        offer.optionValues = optionsOf(
          Object.entries(offer.optionValues ?? {}).filter(([name]) => !common.includes(name)),
        );
      }
    }
  }

  private saleOf(row: Row): Offer['sale'] {
    const price = priceOf(row, 'saleprice');
    const range = row.text('salepriceeffectivedate');
    const [from, to, ...rest] = range?.split('/').map((date) => date.trim()) ?? [
      row.text('salepricestartdate'),
      row.text('salepriceenddate'),
    ];
    if (price && range && (to === undefined || rest.length > 0)) {
      throw new RowFault(`the sale's dates ${quote(range)} are not a range such as 2027-03-01/2027-03-31`);
    }
    return saleOf(row.number, { price, from, to }, this.conventions);
  }
}

/** Some feeds name the currency in a column of its own. */
function priceOf(row: Row, key: string): string | undefined {
  const [price, currency] = [row.text(key), row.text('currency')];
  return price && currency && !/[a-z]{3}/i.test(price) ? `${price} ${currency}` : price;
}

function contentOf(row: Row): Content {
  return {
    title: plainText(row.text('title')),
    description: plainText(row.text('description', 'summary')),
    imageUrl: webUrl(row.text('imagelink', 'imageurl')),
    url: webUrl(row.text('link', 'url')),
    brand: row.text('brand'),
    category: plainText(row.text('producttype', 'productcategory')),
  };
}

function optionValuesOf(row: Row): Offer['optionValues'] {
  const named = variantDictOf(row.text('variantdict'));
  if (named) return named;
  return optionsOf([
    ['Color', row.text('color', 'colour')],
    ['Size', row.text('size')],
    ...Object.entries(ATTRIBUTES).map(([name, key]) => [name, row.text(key)] as const),
    ...[1, 2, 3].map(
      (n) => [row.text(`customvariant${n}category`), row.text(`customvariant${n}option`)] as const,
    ),
  ]);
}

function variantDictOf(text: string | undefined): Offer['optionValues'] {
  if (text === undefined) return undefined;
  try {
    if (!text.startsWith('{')) throw new SyntaxError();
    const entries = Object.entries(JSON.parse(text) as Record<string, string | number | null>);
    return optionsOf(entries.map(([name, value]) => [name, value?.toString()]));
  } catch {
    throw new RowFault(`variant_dict is ${quote(text)}, not a JSON object`);
  }
}

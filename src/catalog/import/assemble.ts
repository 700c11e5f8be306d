import type { Family, Product, Sellable } from '../product.ts';
import { oneLine } from './content.ts';
import type { Details, Offer, Parent, Shelved } from './draft.ts';
import { quote, RowFault } from './faults.ts';
import { variantId } from './ids.ts';
import { type Reading, sellableOf } from './sellable.ts';
import type { Shelf } from './shelf.ts';

/** What is stored already, which decides between rows that ask for one id. */
export interface KnownProducts {
  has(id: string): boolean;
  find(id: string): Promise<Product | undefined>;
}

/** A product whose details, and those of its parent, are still on the shelf. */
export interface Entry<Kind extends Product = Product> {
  product: Kind;
  slot: number;
  parentSlot?: number;
  /** Its stock of 0 is no count: the file says "out of stock", or does not say how many there are. */
  markedSoldOut?: boolean;
  countUnknown?: boolean;
}

export interface Catalog {
  families: Entry<Family>[];
  /** In the order of the file. */
  sellables: Entry<Sellable>[];
}

interface Claim {
  offer: Shelved<Offer>;
  product: Sellable;
}

/** Turns a file's rows into plain products, families and variants, each with an id of its own. */
export async function assemble(reading: Reading, known: KnownProducts): Promise<Catalog> {
  const { draft } = reading;
  const claims = draft.offers.flatMap(
    (offer) => draft.attempt(offer.row, () => claimOf(offer, reading)) ?? [],
  );
  for (const { offer, product } of claims) {
    if (offer.spareId !== undefined && known.has(offer.spareId)) product.id = offer.spareId;
  }
  const owners = await settleIds(claims, known, reading);
  const kept = claims.filter((claim) => owners.get(claim.product.id) === claim);

  const families: Entry<Family>[] = [];
  for (const [parentId, members] of Map.groupBy(kept, ({ offer }) => offer.parentId)) {
    if (parentId === undefined || members.length === 1) continue;
    const parent = draft.parents.get(parentId) as Shelved<Parent>;
    const variants = members.map(({ product }) => product);
    families.push({ product: formFamily(freeId(parentId, owners), parent, variants), slot: parent.slot });
  }
  const sellables = kept.map(({ offer, product }) => {
    if (product.kind === 'plain') product.optionValues = undefined;
    return {
      product,
      slot: offer.slot,
      parentSlot: offer.parentId === undefined ? undefined : draft.parents.get(offer.parentId)?.slot,
      markedSoldOut: offer.countUnknown || (offer.soldOut && offer.quantity === undefined),
      countUnknown: offer.countUnknown,
    };
  });
  return { families, sellables };
}

/** The whole product. A variant leaves out a description that its family has. */
export function withDetails({ product, slot, parentSlot }: Entry, shelf: Shelf<Details>): Product {
  const inherited = parentSlot === undefined ? {} : shelf.get(parentSlot);
  const details = { ...inherited, ...shelf.get(slot) };
  if (product.kind === 'variant' && details.description === inherited.description)
    details.description = undefined;
  return { ...product, ...details };
}

function claimOf(offer: Shelved<Offer>, reading: Reading): Claim {
  const parent = offer.parentId === undefined ? undefined : reading.draft.parents.get(offer.parentId);
  if (offer.parentId !== undefined && !parent) {
    throw new RowFault(`no usable row describes its product, ${quote(offer.parentId)}`);
  }
  offer.active &&= parent?.active ?? true;
  const product = sellableOf(offer, reading);
  const title = offer.title ?? parent?.title;
  if (title === undefined) reading.draft.warn(offer.row, 'it has no title, so its id is shown');
  product.title = title ?? offer.id;
  if (parent) product.title = namingOptions(product, offer.title === undefined);
  product.title = oneLine(product.title);
  return { offer, product };
}

/** A title of the row's own may name its options already. */
function namingOptions({ title, optionValues = {} }: Sellable, isInherited: boolean): string {
  const words = (text: string): string => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}'’]+/gu, ' ')} `;
  const values = Object.values(optionValues);
  const unnamed = values.filter((value) =>
    isInherited ? value !== title : !words(title).includes(words(value)),
  );
  return unnamed.length === 0 ? title : `${title} - ${unnamed.join(' / ')}`;
}

/** Of rows with one id, the one that matches the stored product keeps it, or else the first. */
async function settleIds(
  claims: Claim[],
  known: KnownProducts,
  { draft }: Reading,
): Promise<Map<string, Claim>> {
  const owners = new Map<string, Claim>();
  const losers: Claim[] = [];
  for (const [id, rivals] of Map.groupBy(claims, ({ product }) => product.id)) {
    const stored = rivals.length > 1 ? await known.find(id) : undefined;
    const namesakes = rivals.filter(({ product }) => product.title === stored?.title);
    const twin = namesakes.find(
      ({ product }) => stored?.kind !== 'family' && product.price === stored?.price,
    );
    const [first] = rivals as [Claim];
    const owner = twin ?? namesakes[0] ?? first;
    owners.set(id, owner);
    for (const rival of rivals) if (rival !== owner) losers.push(rival);
  }
  for (const claim of losers) {
    const { offer, product } = claim;
    const owner = (owners.get(product.id) as Claim).offer;
    if (offer.spareId === undefined || offer.spareId === owner.spareId || owners.has(offer.spareId)) {
      draft.skip(offer.row, `row ${owner.row} has the same id, ${quote(product.id)}`);
    } else {
      draft.warn(offer.row, `row ${owner.row} has the same SKU, so its id is ${quote(offer.spareId)}`);
      owners.set((product.id = offer.spareId), claim);
    }
  }
  return owners;
}

/** What can be bought keeps its id, and the family gives way. */
function freeId(id: string, taken: ReadonlyMap<string, unknown>): string {
  return taken.has(id) ? freeId(variantId(id, ['family']), taken) : id;
}

function formFamily(id: string, parent: Parent, variants: Sellable[]): Family {
  const options = new Map<string, Set<string>>();
  for (const variant of variants) {
    variant.kind = 'variant';
    variant.familyId = id;
    variant.optionValues ??= {};
    for (const [name, value] of Object.entries(variant.optionValues)) {
      options.set(name, (options.get(name) ?? new Set<string>()).add(value));
    }
  }
  return {
    kind: 'family',
    id,
    title: oneLine(parent.title ?? id),
    active: variants.some(({ active }) => active),
    options: Object.fromEntries([...options].map(([name, values]) => [name, [...values]])),
  };
}

import { ToolRefusal } from '../agents/tools/tool.ts';
import type * as Records from './records.ts';
import type { Guardrails } from './settings.ts';

/** Who is at work. It follows from the operator's key, and no argument of a tool can change it. */
export interface MerchantSession {
  operator: Records.Actor;
  guardrails: Guardrails;
}

export interface ListingQuery {
  query: string;
  category?: string;
  limit: number;
  offset: number;
}

export interface ChangePage {
  /** The id of the last change on the page before, or empty. */
  after: string;
  limit: number;
}

export interface ListingUpdate {
  productId: string;
  /** New text, by field. */
  fields: Record<string, string>;
}

export interface PriceUpdate {
  productId: string;
  /** In major units. */
  price: string;
}

export type InventoryAction =
  | { action: 'restock'; productId: string; quantity: number }
  | { action: 'pause' | 'activate'; productId: string };

export interface Promotion {
  /** A family stands for its variants. */
  productIds: string[];
  percentOff: number;
}

export interface CampaignUpdate {
  name: string;
  fields: { channel?: string; budget?: string; discount_code?: string; starts_at?: string; ends_at?: string };
}

/**
 * Checks the items against the guardrails, and returns the change to keep. It throws if they break one.
 * The change's id is the same when a crash repeats the call: keep the first change of an id, and return that.
 */
export type Admit = (items: Records.ChangeItem[]) => Records.StagedChange;

/**
 * A shop's systems, as the merchant tools read and change them. A `stage` method works out each item's before and
 * after, passes them to `admit`, keeps what that returns, and changes nothing else. Throw a `ToolRefusal` for what
 * the operator can mend. A figure that the shop lacks is null, with a note, and never zero.
 */
export interface MerchantBackend {
  /** The last `days` days, against as many before them. */
  getBusinessSnapshot(session: MerchantSession, days: number): Promise<Records.BusinessSnapshot>;
  /** One point for each day, oldest first. */
  queryMetrics(session: MerchantSession, metric: Records.Metric, days: number): Promise<Records.MetricSeries>;
  getCampaignPerformance(session: MerchantSession, limit: number): Promise<Records.CampaignRecord[]>;
  searchListings(session: MerchantSession, query: ListingQuery): Promise<Records.ListingPage>;
  /** A family comes with every variant, however many. A variant's id works too. */
  getListing(session: MerchantSession, productId: string): Promise<Records.ListingDetails | undefined>;
  /** The most urgent first, and only the kinds that the shop can compute. */
  getInventoryAlerts(session: MerchantSession, limit: number): Promise<Records.InventoryAlert[]>;
  getOrderIssues(session: MerchantSession, limit: number): Promise<Records.OrderIssue[]>;
  getPricingContext(session: MerchantSession, productId: string): Promise<Records.PricingContext | undefined>;

  /** A field that variants share with their family is refused on a variant. */
  stageListingUpdate(
    session: MerchantSession,
    update: ListingUpdate,
    admit: Admit,
  ): Promise<Records.StagedChange>;
  /** Items have the field `price`, or one of the guardrails' `priceFields`. A family is refused. */
  stagePriceUpdate(
    session: MerchantSession,
    updates: PriceUpdate[],
    admit: Admit,
  ): Promise<Records.StagedChange>;
  /** Items have the field `stock` or `status`. A family can be paused or activated, and not restocked. */
  stageInventoryAction(
    session: MerchantSession,
    actions: InventoryAction[],
    admit: Admit,
  ): Promise<Records.StagedChange>;
  /** One item for each variant, from its regular price to its promoted one. `admit` adds the dates. */
  stagePromotion(session: MerchantSession, promotion: Promotion, admit: Admit): Promise<Records.StagedChange>;
  /** One item for each field, of which the guardrails check `budget`. */
  stageCampaign(
    session: MerchantSession,
    update: CampaignUpdate,
    admit: Admit,
  ): Promise<Records.StagedChange>;

  /** Oldest first. */
  getPendingChanges(session: MerchantSession, page: ChangePage): Promise<Records.StagedChange[]>;
  getChange(session: MerchantSession, changeId: string): Promise<Records.StagedChange | undefined>;
  /**
   * Called only on an operator's approval. Writes all items or none, once however often it is called.
   * Throws `StaleChange` if a before no longer holds, and `AlreadyDecided` for a discarded change.
   */
  applyChange(session: MerchantSession, changeId: string): Promise<Records.StagedChange>;
  /** Throws `AlreadyDecided` for an applied change. */
  discardChange(session: MerchantSession, changeId: string): Promise<Records.StagedChange>;

  /** Applied and discarded changes, the latest staged first. */
  getDecidedChanges?(session: MerchantSession, page: ChangePage): Promise<Records.StagedChange[]>;
  getMerchantContext?(session: MerchantSession): Promise<Records.MerchantContext>;
  /** These two go together. A model writes the query, so run it where it can only read. */
  getAnalysisSchema?(session: MerchantSession): Promise<string>;
  executeAnalysisQuery?(session: MerchantSession, query: string): Promise<Records.Analysis>;
}

export const MERCHANT_METHODS = [
  'getBusinessSnapshot',
  'queryMetrics',
  'getCampaignPerformance',
  'searchListings',
  'getListing',
  'getInventoryAlerts',
  'getOrderIssues',
  'getPricingContext',
  'stageListingUpdate',
  'stagePriceUpdate',
  'stageInventoryAction',
  'stagePromotion',
  'stageCampaign',
  'getPendingChanges',
  'getChange',
  'applyChange',
  'discardChange',
] as const;

const MAX_IDS_NAMED = 25;

/** A write that takes a variant was given its family. */
export class VariantRequired extends ToolRefusal {
  constructor(familyId: string, variantIds: readonly string[]) {
    const more = variantIds.length > MAX_IDS_NAMED ? ', and more that get_listing lists' : '';
    const ids = variantIds.slice(0, MAX_IDS_NAMED).join(', ');
    super(`${familyId} is a family. Give one item for each variant to change: ${ids}${more}.`);
  }
}

/** What a change rests on has changed since it was staged. It stays staged, and nothing is written. */
export class StaleChange extends ToolRefusal {
  constructor({ target, field }: Pick<Records.ChangeItem, 'target' | 'field'>) {
    super(`${target} has changed since its ${field} was staged. Reject this change, and stage it again.`);
  }
}

export class AlreadyDecided extends ToolRefusal {
  constructor({ status }: Pick<Records.StagedChange, 'status'>) {
    super(`This change has already been ${status}.`);
  }
}

export class UnknownListing extends ToolRefusal {
  constructor(productId: string) {
    super(`There is no listing ${productId}. Call search_listings first.`);
  }
}

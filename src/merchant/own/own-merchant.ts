import { ToolRefusal } from '../../agents/tools/tool.ts';
import { findLowestCompetitorPrices } from '../../promotions/promotion-store.ts';
import type { Services } from '../../services.ts';
import type * as Backend from '../backend.ts';
import { AlreadyDecided, type MerchantSession } from '../backend.ts';
import type * as Records from '../records.ts';
import { applyItems } from './apply.ts';
import {
  countPendingChanges,
  findChange,
  listDecidedChanges,
  listPendingChanges,
  saveChange,
} from './change-store.ts';
import { Drafts, isTextField } from './drafts.ts';
import { TEXT_FIELDS } from './fields.ts';
import { detailsView, findEntry, listingView, pricingView } from './listings.ts';
import { Reports } from './reports.ts';

const MAX_PENDING = 500;

type Staged = Promise<Records.StagedChange>;

/** The merchant's side of Evertill's own catalog and orders. */
export class OwnMerchant extends Reports implements Backend.MerchantBackend {
  constructor(protected override readonly services: Pick<Services, 'shop' | 'database' | 'search'>) {
    super(services);
  }

  async searchListings(
    _session: MerchantSession,
    question: Backend.ListingQuery,
  ): Promise<Records.ListingPage> {
    const { shop, search } = this.services;
    const { category, ...rest } = question;
    const { hits, total, nextOffset } = await search.find({
      ...rest,
      categories: category ? [category] : undefined,
    });
    return { listings: hits.map((hit) => listingView(hit, shop.currency)), total, next_offset: nextOffset };
  }

  async getListing(_session: MerchantSession, id: string): Promise<Records.ListingDetails | undefined> {
    const entry = await findEntry(this.services.database.read, id);
    return entry && detailsView(entry, this.services.shop.currency);
  }

  async getPricingContext(
    { guardrails }: MerchantSession,
    id: string,
  ): Promise<Records.PricingContext | undefined> {
    const { database, shop } = this.services;
    const entry = await findEntry(database.read, id);
    if (!entry) return undefined;
    const ids = entry.variants.map((variant) => variant.id);
    const rivals = await findLowestCompetitorPrices(
      database.read,
      ids,
      Date.now() - shop.promotions.competitorPricesLast,
    );
    return pricingView(entry, rivals, guardrails, shop.currency);
  }

  async stageListingUpdate(
    _session: MerchantSession,
    update: Backend.ListingUpdate,
    admit: Backend.Admit,
  ): Staged {
    const change = admit(await this.drafts.listingUpdate(update));
    const other = change.items.find(({ field }) => !isTextField(field));
    if (other)
      throw new ToolRefusal(`A listing has no text called ${other.field}. It has ${TEXT_FIELDS.join(', ')}.`);
    return this.keep(change);
  }

  async stagePriceUpdate(
    _session: MerchantSession,
    updates: Backend.PriceUpdate[],
    admit: Backend.Admit,
  ): Staged {
    return this.keep(admit(await this.drafts.priceUpdate(updates)));
  }

  async stageInventoryAction(
    _session: MerchantSession,
    actions: Backend.InventoryAction[],
    admit: Backend.Admit,
  ): Staged {
    return this.keep(admit(await this.drafts.inventoryAction(actions)));
  }

  async stagePromotion(
    _session: MerchantSession,
    promotion: Backend.Promotion,
    admit: Backend.Admit,
  ): Staged {
    return this.keep(admit(await this.drafts.promotion(promotion)));
  }

  async stageCampaign(
    _session: MerchantSession,
    update: Backend.CampaignUpdate,
    admit: Backend.Admit,
  ): Staged {
    return this.keep(admit(await this.drafts.campaign(update)));
  }

  getPendingChanges(_session: MerchantSession, page: Backend.ChangePage): Promise<Records.StagedChange[]> {
    return listPendingChanges(this.services.database.read, page);
  }

  getDecidedChanges(_session: MerchantSession, page: Backend.ChangePage): Promise<Records.StagedChange[]> {
    return listDecidedChanges(this.services.database.read, page);
  }

  getChange(_session: MerchantSession, id: string): Promise<Records.StagedChange | undefined> {
    return findChange(this.services.database.read, id);
  }

  applyChange({ operator }: MerchantSession, id: string): Staged {
    return this.decide(id, 'applied', operator);
  }

  discardChange({ operator }: MerchantSession, id: string): Staged {
    return this.decide(id, 'discarded', operator);
  }

  private get drafts(): Drafts {
    return new Drafts(this.services.database.read, this.services.shop);
  }

  private keep(change: Records.StagedChange): Staged {
    return this.services.database.transaction(async (sql) => {
      const earlier = await findChange(sql, change.id);
      if (earlier) return earlier;
      if ((await countPendingChanges(sql)) >= MAX_PENDING)
        throw new ToolRefusal(
          `${MAX_PENDING} changes are waiting already. An operator must decide some first.`,
        );
      await saveChange(sql, change);
      return change;
    });
  }

  /** The items and the status are one transaction, so a crash leaves both or neither. */
  private decide(id: string, status: 'applied' | 'discarded', operator: Records.Actor): Staged {
    return this.services.database.transaction(async (sql) => {
      const change = await findChange(sql, id);
      if (!change) throw new ToolRefusal('There is no such change.');
      if (change.status === status) return change;
      if (change.status !== 'staged') throw new AlreadyDecided(change);
      if (status === 'applied') await applyItems(sql, change, operator);
      const decided = { ...change, status, decided_by: operator, decided_at: new Date().toISOString() };
      await saveChange(sql, decided);
      return decided;
    });
  }
}

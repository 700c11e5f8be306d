import assert from 'node:assert/strict';
import { ToolRefusal } from '../agents/tools/tool.ts';
import { type Admit, AlreadyDecided, type MerchantBackend, StaleChange } from '../merchant/backend.ts';
import { GuardrailBreach } from '../merchant/guardrails.ts';
import { Merchant } from '../merchant/merchant.ts';
import * as records from '../merchant/records.ts';
import { merchantSchema } from '../merchant/settings.ts';
import { sum } from '../money/arithmetic.ts';
import { toDecimal } from '../money/currency.ts';
import { randomId } from '../secrets/tokens.ts';
import { amountIn } from '../storefront/amounts.ts';
import { type ContractRule, lowest, refuses, rulesOf } from './rule.ts';

export interface MerchantSamples {
  /** A family on sale, with at most 25 variants, whose stock is counted. */
  familyId: string;
  currency: string;
}

type Change = records.StagedChange;

/**
 * What every `MerchantBackend` must do. Run it on test data: it applies changes to the family's price and status,
 * and then takes them back.
 */
export function merchantContract(backend: MerchantBackend, samples: MerchantSamples): ContractRule[] {
  const { familyId, currency } = samples;
  const merchant = new Merchant(backend, currency, merchantSchema(currency).parse(undefined).guardrails);
  const session = merchant.sessionOf({ id: 'contract', name: 'Contract check' });
  const admit = (kind: Change['kind'], id?: string): Admit => merchant.admitting(session, { kind, id });
  const apply = ({ id }: Change): Promise<Change> => backend.applyChange(session, id);
  const discard = ({ id }: Change): Promise<Change> => backend.discardChange(session, id);
  const pending = async (): Promise<string[]> =>
    (await backend.getPendingChanges(session, { after: '', limit: 1000 })).map(({ id }) => id);

  async function family(): Promise<
    records.ListingDetails & { variants: records.ListingRow[]; first: records.ListingRow }
  > {
    const found = await backend.getListing(session, familyId);
    assert(found?.variants?.[0], `${familyId} must be a family with variants`);
    return {
      ...records.listingDetailsSchema.parse(found),
      variants: found.variants,
      first: found.variants[0],
    };
  }

  /** Moves the first variant's price by some of the currency's smallest units. */
  async function stagePrice(by: number, id?: string): Promise<Change> {
    const { product_id: productId, price } = (await family()).first;
    const update = { productId, price: toDecimal(amountIn(price, currency) + by, currency) };
    return backend.stagePriceUpdate(session, [update], admit('price_update', id));
  }

  const stageSwitch = (action: 'pause' | 'activate'): Promise<Change> =>
    backend.stageInventoryAction(session, [{ action, productId: familyId }], admit('inventory_action'));

  return rulesOf({
    async 'a figure that is missing is null, with a note'() {
      const { current, previous, note } = records.snapshotSchema.parse(
        await backend.getBusinessSnapshot(session, 7),
      );
      assert(note || ![current, previous].flatMap(Object.values).includes(null), 'the snapshot has no note');
      for (const period of [current, previous])
        assert(period.orders > 0 || period.average_order_value === null, 'no orders have an average');
      for (const metric of records.METRICS) {
        const series = records.seriesSchema.parse(await backend.queryMetrics(session, metric, 7));
        assert(series.points.length > 0 || series.note, `the empty series of ${metric} has no note`);
      }
      for (const campaign of records.campaignSchema
        .array()
        .parse(await backend.getCampaignPerformance(session, 10)))
        assert(campaign.note || (campaign.spend && campaign.revenue), `${campaign.name} has no note`);
    },

    async 'alerts, issues and limitations have their shape, and keep to the limit'() {
      records.alertSchema
        .array()
        .max(1)
        .parse(await backend.getInventoryAlerts(session, 1));
      records.issueSchema
        .array()
        .max(1)
        .parse(await backend.getOrderIssues(session, 1));
      records.merchantContextSchema.optional().parse(await backend.getMerchantContext?.(session));
    },

    async "search finds a family, whose price is its variants' lowest and whose stock is their sum"() {
      const { title, price, stock, variants } = await family();
      const page = await backend.searchListings(session, { query: title, limit: 12, offset: 0 });
      assert(
        records.listingPageSchema.parse(page).listings.some((each) => each.product_id === familyId),
        'its title does not find it',
      );
      assert.equal(Number(price), lowest(variants));
      assert.equal(
        stock,
        sum(variants, (row) => row.stock ?? NaN),
      );
      assert.equal(await backend.getListing(session, randomId('none')), undefined);
    },

    async "a family's pricing context gives the range of each variant"() {
      const { variants = [] } = records.pricingContextSchema.parse(
        await backend.getPricingContext(session, familyId),
      );
      assert.deepEqual(idsIn(variants), idsIn((await family()).variants));
      for (const { price, min_price: least, max_price: most } of variants)
        assert(
          Number(least) <= Number(price) && Number(price) <= Number(most),
          `${price} is outside its range`,
        );
    },

    async 'staging records before and after, once for each id, and changes nothing'() {
      const before = await family();
      const change = records.changeSchema.parse(await stagePrice(1));
      const again = await stagePrice(2, change.id);
      const waiting = await pending();
      await discard(change);
      assert.deepEqual(
        change.items.map((item) => [item.target, item.before]),
        [[before.first.product_id, before.first.price]],
      );
      assert.equal(again.items[0]?.after, change.items[0]?.after);
      assert.equal(waiting.filter((id) => id === change.id).length, 1);
      assert.deepEqual(await family(), before);
    },

    async 'a price and a restock are refused for a family'() {
      const { price } = await family();
      const raised = { productId: familyId, price: toDecimal(amountIn(price, currency) + 1, currency) };
      const restock = { action: 'restock', productId: familyId, quantity: 1 } as const;
      await refuses(() => backend.stagePriceUpdate(session, [raised], admit('price_update')), ToolRefusal);
      await refuses(
        () => backend.stageInventoryAction(session, [restock], admit('inventory_action')),
        ToolRefusal,
      );
    },

    async 'a change that breaks a guardrail is not kept'() {
      const [waiting, { first }] = [await pending(), await family()];
      const restock = { action: 'restock', productId: first.product_id, quantity: 501 } as const;
      const campaign = { name: randomId('campaign'), fields: { budget: '10001' } };
      const edit = { productId: familyId, fields: { currency: 'XXX' } };
      await refuses(() => stagePrice(amountIn(first.price, currency)), GuardrailBreach);
      await refuses(
        () => backend.stageInventoryAction(session, [restock], admit('inventory_action')),
        GuardrailBreach,
      );
      await refuses(() => backend.stageCampaign(session, campaign, admit('campaign')), ToolRefusal);
      await refuses(() => backend.stageListingUpdate(session, edit, admit('listing_update')), ToolRefusal);
      assert.deepEqual(await pending(), waiting);
    },

    async 'a promotion of a family has one item for each variant'() {
      const change = await backend.stagePromotion(
        session,
        { productIds: [familyId], percentOff: 1 },
        admit('promotion'),
      );
      await discard(change);
      assert.deepEqual(change.items.map(({ target }) => target).sort(), idsIn((await family()).variants));
    },

    async 'a change is applied once, and makes another of the same price stale'() {
      const [change, rival] = [await stagePrice(1), await stagePrice(2)];
      const applied = await apply(change);
      try {
        assert.deepEqual([applied.status, applied.decided_by?.id], ['applied', session.operator.id]);
        assert.equal((await apply(change)).decided_at, applied.decided_at);
        await refuses(() => apply(rival), StaleChange);
        await refuses(() => discard(change), AlreadyDecided);
        assert.equal((await backend.getChange(session, rival.id))?.status, 'staged');
        assert.equal((await family()).first.price, change.items[0]?.after);
      } finally {
        await apply(await stagePrice(-1));
      }
      await discard(rival);
    },

    async 'a discarded change cannot be applied'() {
      const change = await stagePrice(1);
      assert.equal((await discard(change)).status, 'discarded');
      await refuses(() => apply(change), AlreadyDecided);
      assert(!(await pending()).includes(change.id), 'it is still pending');
    },

    async 'pausing or activating a family takes in every variant'() {
      const statuses = async (): Promise<string[]> => [
        ...new Set((await family()).variants.map(({ status }) => status)),
      ];
      await apply(await stageSwitch('pause'));
      const paused = await statuses();
      await apply(await stageSwitch('activate'));
      assert.deepEqual([paused, await statuses()], [['paused'], ['active']]);
    },
  });
}

function idsIn(rows: { product_id: string }[]): string[] {
  return rows.map((row) => row.product_id).sort();
}

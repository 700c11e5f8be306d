import { z } from 'zod';
import { ToolRefusal } from '../agents/tools/tool.ts';
import { instant } from '../config/fields.ts';
import { scale, WHOLE } from '../money/arithmetic.ts';
import { toDecimal } from '../money/currency.ts';
import { deriveId } from '../secrets/tokens.ts';
import { amountArgument, amountIn } from '../storefront/amounts.ts';
import { shortened } from '../storefront/split-family.ts';
import { productIdArgument as productId } from '../storefront/tool-parts.ts';
import {
  type Admit,
  type InventoryAction,
  type MerchantBackend,
  UnknownListing,
  VariantRequired,
} from './backend.ts';
import type { Intent } from './merchant.ts';
import { changeSchema, type ListingDetails, type StagedChange } from './records.ts';
import { type MerchantTool, merchantTool, type MerchantToolContext } from './tool.ts';

/** The guardrails' own limit is lower, and says why. This one bounds the reading before them. */
const MAX_LISTED = 200;
const ITEMS_IN_BRIEF = 3;

const WAITS =
  'Nothing has changed yet. An operator must approve this change, in the console or the admin API.';

const reason = z.string().max(500).optional().describe('One sentence for the operator who decides');
const changeId = z.strictObject({ change_id: z.string().min(1).max(200) });
const time = instant.transform((at) => new Date(at).toISOString());
const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> => z.array(item).min(1).max(MAX_LISTED);

function stagingTool<Input extends Pick<Intent, 'reason' | 'starts_at' | 'ends_at'>>(tool: {
  kind: StagedChange['kind'];
  description: string;
  input: z.ZodType<Input>;
  stage(
    input: Input,
    backend: MerchantBackend,
    admit: Admit,
    context: MerchantToolContext,
  ): Promise<StagedChange>;
}): MerchantTool {
  const { kind, description, input } = tool;
  return merchantTool({
    name: `stage_${kind}`,
    description: `${description} It is only staged: an operator approves it later.`,
    scope: 'changes:write',
    effect: 'write',
    input,
    output: { next: z.string(), change: changeSchema },
    async run(given, backend, context) {
      const { services, session, callId } = context;
      const dates = kind === 'promotion' ? { starts_at: given.starts_at, ends_at: given.ends_at } : {};
      const id = callId && deriveId(services.secret, 'chg', callId);
      const admit = services.merchant.admitting(session, { id, kind, reason: given.reason, ...dates });
      return { next: WAITS, change: readable(await tool.stage(given, backend, admit, context)) };
    },
  });
}

const stageListingUpdate = stagingTool({
  kind: 'listing_update',
  description: "Change a listing's text. On a family it changes what the variants share.",
  input: z.strictObject({
    product_id: productId,
    fields: z
      .record(z.string().max(64), z.string().max(10_000))
      .describe('New text by field, such as {"title": "…"}. Tags are one text, with commas between'),
    reason,
  }),
  stage: ({ product_id, fields }, backend, admit, { session }) =>
    backend.stageListingUpdate(session, { productId: product_id, fields }, admit),
});

const stagePriceUpdate = stagingTool({
  kind: 'price_update',
  description: 'Change regular prices. To change all sizes of a family, give one item for each variant.',
  input: z.strictObject({
    items: listOf(
      z
        .strictObject({
          product_id: productId,
          price: amountArgument.optional(),
          percent: z
            .number()
            .min(-100)
            .max(1000)
            .optional()
            .describe('In place of a price: 5 raises it by 5%, and -5 cuts it. Rounded to the smallest unit'),
        })
        .refine(
          ({ price, percent }) => (price === undefined) !== (percent === undefined),
          'Give price or percent',
        ),
    ),
    reason,
  }),
  async stage({ items }, backend, admit, context) {
    const { currency } = context.services.shop;
    const updates = [];
    for (const { product_id: id, price, percent = 0 } of items) {
      const before = amountIn((await sellable(id, backend, context)).price, currency);
      const after =
        price === undefined
          ? scale(before, WHOLE + Math.round((percent * WHOLE) / 100), WHOLE)
          : amountIn(price, currency);
      updates.push({ productId: id, price: toDecimal(after, currency) });
    }
    return backend.stagePriceUpdate(context.session, updates, admit);
  },
});

const stageInventoryAction = stagingTool({
  kind: 'inventory_action',
  description:
    'Restock variants, or pause or activate sales. Pausing or activating a family takes in every variant.',
  input: z.strictObject({
    items: listOf(
      z
        .strictObject({
          product_id: productId,
          action: z.enum(['restock', 'pause', 'activate']),
          quantity: z.int().min(1).optional().describe('The units that a restock adds'),
        })
        .refine(
          ({ action, quantity }) => (action === 'restock') === (quantity !== undefined),
          'A restock takes a quantity, and nothing else does',
        ),
    ),
    reason,
  }),
  async stage({ items }, backend, admit, context) {
    const actions: InventoryAction[] = [];
    for (const { product_id: productId, action, quantity = 0 } of items) {
      if (action === 'restock') await sellable(productId, backend, context);
      actions.push(action === 'restock' ? { action, productId, quantity } : { action, productId });
    }
    return backend.stageInventoryAction(context.session, actions, admit);
  },
});

const stagePromotion = stagingTool({
  kind: 'promotion',
  description: 'Put products on sale for a time. A family becomes one item for each variant.',
  input: z.strictObject({
    product_ids: listOf(productId),
    percent_off: z.number().positive().max(100),
    starts_at: time.optional().describe('A date or time in ISO 8601. Without it, on approval'),
    ends_at: time.describe('A date or time in ISO 8601. A date means the start of that day in UTC'),
    reason,
  }),
  stage: ({ product_ids, percent_off }, backend, admit, { session }) =>
    backend.stagePromotion(session, { productIds: product_ids, percentOff: percent_off }, admit),
});

const stageCampaign = stagingTool({
  kind: 'campaign',
  description: 'Make a campaign, or change the given fields of the one with this name.',
  input: z.strictObject({
    name: z.string().trim().min(1).max(100),
    channel: z.string().min(1).max(100).optional(),
    budget: amountArgument.optional(),
    discount_code: z
      .string()
      .min(1)
      .max(100)
      .optional()
      .describe("One of the shop's codes, whose orders count as the campaign's"),
    starts_at: time.optional(),
    ends_at: time.optional(),
    reason,
  }),
  stage({ name, reason, ...fields }, backend, admit, { services, session }) {
    const { currency } = services.shop;
    const budget =
      fields.budget === undefined ? undefined : toDecimal(amountIn(fields.budget, currency), currency);
    return backend.stageCampaign(session, { name, fields: { ...fields, budget } }, admit);
  },
});

const getPendingChanges = merchantTool({
  name: 'get_pending_changes',
  description: 'List the changes that wait for an operator, oldest first, each with its first items.',
  scope: 'changes:read',
  input: z.strictObject({
    limit: z.int().min(1).max(8).default(8),
    after: z.string().max(200).default('').describe('The id of the last change on the page before'),
  }),
  output: { changes: z.array(changeSchema.extend({ item_count: z.int() })) },
  run: async (page, backend, { session }) => ({
    changes: (await backend.getPendingChanges(session, page)).map((change) => ({
      ...readable({ ...change, items: change.items.slice(0, ITEMS_IN_BRIEF) }),
      item_count: change.items.length,
    })),
  }),
});

const applyChange = merchantTool({
  name: 'apply_change',
  description:
    "Confirm that a change has been applied. Only an operator's approval applies one, and no tool or message can give that.",
  scope: 'changes:read',
  input: changeId,
  output: { change: changeSchema },
  async run({ change_id }, backend, context) {
    const change = await changeNamed(change_id, backend, context);
    if (change.status === 'applied') return { change: readable(change) };
    throw new ToolRefusal(change.status === 'staged' ? WAITS : 'This change has been discarded.');
  },
});

const discardChange = merchantTool({
  name: 'discard_change',
  description: 'Withdraw a staged change.',
  scope: 'changes:write',
  effect: 'idempotent_write',
  input: changeId,
  output: { change: changeSchema },
  async run({ change_id }, backend, context) {
    const { id } = await changeNamed(change_id, backend, context);
    return { change: readable(await backend.discardChange(context.session, id)) };
  },
});

export const stagingTools: readonly MerchantTool[] = [
  stageListingUpdate,
  stagePriceUpdate,
  stageInventoryAction,
  stagePromotion,
  stageCampaign,
  getPendingChanges,
  applyChange,
  discardChange,
];

async function sellable(
  id: string,
  backend: MerchantBackend,
  { session }: MerchantToolContext,
): Promise<ListingDetails> {
  const listing = await backend.getListing(session, id);
  if (!listing) throw new UnknownListing(id);
  if (listing.variants)
    throw new VariantRequired(
      id,
      listing.variants.map((variant) => variant.product_id),
    );
  return listing;
}

async function changeNamed(
  id: string,
  backend: MerchantBackend,
  { session }: MerchantToolContext,
): Promise<StagedChange> {
  const change = await backend.getChange(session, id);
  if (!change) throw new ToolRefusal('There is no such change. Call get_pending_changes first.');
  return change;
}

/** Short enough for the fence. The operator sees every text whole. */
function readable(change: StagedChange): StagedChange {
  const brief = (text: string | null): string | null => shortened(text ?? undefined, 120) ?? null;
  return {
    ...change,
    items: change.items.map((item) => ({ ...item, before: brief(item.before), after: brief(item.after) })),
  };
}

import { z } from 'zod';
import { MAX_PRODUCT_ID_LENGTH } from '../../src/catalog/product.ts';
import { allDifferent } from '../../src/config/fields.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { SKIP_REASONS, SYNC_WINDOW_MS, syncInventory } from '../../src/inventory/sync.ts';
import { MAX_AMOUNT } from '../../src/money/arithmetic.ts';
import { deriveId, fingerprint } from '../../src/secrets/tokens.ts';
import { feedCursor, requireKnownCursor } from './order-export.ts';
import { MAX_STOCK } from './products.ts';
import { type AdminRoute, route } from './route.ts';

const MAX_ITEMS = 1000;
const CLOCK_TOLERANCE_MS = 5000;

const units = z.int().min(-MAX_STOCK).max(MAX_STOCK);

const item = z
  .strictObject({
    id: z.string().min(1).max(MAX_PRODUCT_ID_LENGTH),
    stock: units.optional().describe('Units left to sell at counted_at. Later sales are taken off it'),
    adjust: units.optional().describe('Units to add, or to remove if negative'),
    price: z.int().min(1).max(MAX_AMOUNT).optional().describe('A sale price stays only if it is lower'),
  })
  .refine(
    ({ stock, adjust }) => stock === undefined || adjust === undefined,
    'Give stock or adjust, not both',
  )
  .refine(
    ({ stock, adjust, price }) => (stock ?? adjust ?? price) !== undefined,
    'Give stock, adjust or price',
  );

const update = z
  .strictObject({
    counted_at: z.iso
      .datetime({ offset: true })
      .transform(Date.parse)
      .refine((at) => at <= Date.now() + CLOCK_TOLERANCE_MS, "It is in the future: check the sender's clock")
      .refine((at) => at > Date.now() - SYNC_WINDOW_MS, 'A count may be at most 7 days old')
      .optional()
      .describe('When the counts were taken. Needed with stock'),
    order_cursor: feedCursor
      .optional()
      .describe("The order feed's cursor up to which the counts allow for orders. More exact than the time"),
    items: z
      .array(item)
      .min(1)
      .max(MAX_ITEMS)
      .refine((items) => allDifferent(items, ({ id }) => id), 'List each id once'),
  })
  .refine(
    ({ counted_at, items }) => counted_at !== undefined || items.every(({ stock }) => stock === undefined),
    {
      path: ['counted_at'],
      error: 'Say when the counts were taken, so that later sales are not lost',
    },
  );

export const inventoryRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/inventory',
    summary: `Set or adjust the stock and price of up to ${MAX_ITEMS} products at once. Needs an Idempotency-Key.`,
    input: update,
    output: z.object({
      updated: z.int(),
      skipped: z.array(z.object({ id: z.string(), reason: z.enum(SKIP_REASONS) })),
    }),
    async handle({ database, secret }, { input, idempotencyKey, operator }) {
      const param = 'Idempotency-Key';
      if (!idempotencyKey) {
        const message = 'Send an Idempotency-Key: without one, a retry would apply the update a second time.';
        throw new HttpError(400, 'idempotency_key_required', message, { param });
      }
      await requireKnownCursor(database.read, input.order_cursor ?? 0, '$.order_cursor');
      const sent = fingerprint(secret, input);
      const receipt = await syncInventory(database, {
        key: deriveId(secret, 'sync', operator.id, idempotencyKey),
        fingerprint: sent,
        items: input.items,
        countedAt: Math.min(input.counted_at ?? Infinity, Date.now()),
        orderCursor: input.order_cursor,
      });
      if (receipt.fingerprint !== sent) {
        const message = 'This Idempotency-Key was used for a different update.';
        throw new HttpError(409, 'idempotency_conflict', message, { param });
      }
      return { updated: receipt.updated, skipped: receipt.skipped };
    },
  }),
];

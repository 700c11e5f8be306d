import { bumpCatalogRevision } from '../../catalog/revision-store.ts';
import type { Sql } from '../../db/database.ts';
import { StaleChange } from '../backend.ts';
import type { Actor, StagedChange } from '../records.ts';
import { findCampaign, saveCampaign } from './campaign-store.ts';
import { type FieldName, FIELDS } from './fields.ts';
import { findEntry } from './listings.ts';

/** Writes a change's items in the caller's transaction, which a stale item rolls back. */
export async function applyItems(sql: Sql, change: StagedChange, operator: Actor): Promise<void> {
  if (change.kind === 'campaign') return applyCampaign(sql, change);
  for (const item of change.items) {
    const field = FIELDS[item.field as FieldName];
    const entry = await findEntry(sql, item.target);
    // An import can turn a plain product into a family, which has no price or stock.
    const isGone = !entry || (entry.product.kind === 'family' && field.needsSellable);
    if (isGone) throw new StaleChange(item);
    const now = await field.read(sql, entry, change.currency);
    const holds = field.stillHolds?.(now.before, item.before) ?? now.before === item.before;
    if (!holds || now.version !== item.version) throw new StaleChange(item);
    await field.write(sql, { entry, item, change, operator });
  }
  // Search follows stock and pauses without a new index.
  if (change.kind !== 'inventory_action') await bumpCatalogRevision(sql);
}

async function applyCampaign(sql: Sql, { items }: StagedChange): Promise<void> {
  const [first] = items;
  if (!first) return;
  const campaign = await findCampaign(sql, first.target);
  if (JSON.stringify(campaign ?? null) !== first.version) throw new StaleChange(first);
  const fields = Object.fromEntries(items.map(({ field, after }) => [field, after]));
  await saveCampaign(sql, { ...campaign, ...fields, name: first.target });
}

import { ToolRefusal } from '../agents/tools/tool.ts';
import { type Amount, type Rate, WHOLE } from '../money/arithmetic.ts';
import { formatMoney, minorDigits, parseDecimal } from '../money/currency.ts';
import type { ChangeItem, StagedChange } from './records.ts';
import type { Guardrails } from './settings.ts';

const MAX_BREACHES_NAMED = 5;

type Proposal = Pick<StagedChange, 'kind' | 'currency' | 'items' | 'starts_at' | 'ends_at'>;

export class GuardrailBreach extends ToolRefusal {}

/** The most that an amount may move, rounded down. */
export function allowedMove(amount: Amount, limit: Rate): Amount {
  return Number((BigInt(amount) * BigInt(limit)) / BigInt(WHOLE));
}

/** Runs at staging and again at apply, on the recorded before-values. */
export function checkGuardrails(change: Proposal, rules: Guardrails, now: number): void {
  const { items, starts_at: startsAt, ends_at: endsAt } = change;
  const keyOf = ({ target, field }: ChangeItem): string => JSON.stringify([target, field]);
  const keys = items.map(keyOf);
  const breaches = [
    items.length === 0 && 'It changes nothing.',
    items.length > rules.maxItems &&
      `It has ${items.length} items, and a change takes at most ${rules.maxItems}.`,
    endsAt && Date.parse(endsAt) <= now && 'Its end has passed.',
    endsAt && startsAt && Date.parse(endsAt) <= Date.parse(startsAt) && 'It must end after it starts.',
    ...items.map((item, index) => {
      const breach = keys.indexOf(keyOf(item)) < index ? 'it is listed twice' : breachIn(item, change, rules);
      return breach && `${item.target}, ${item.field}: ${breach}.`;
    }),
  ].filter(Boolean);
  if (breaches.length > 0)
    throw new GuardrailBreach(
      `The guardrails refuse this change. ${breaches.slice(0, MAX_BREACHES_NAMED).join(' ')}`,
    );
}

function breachIn(item: ChangeItem, { kind, currency }: Proposal, rules: Guardrails): string | undefined {
  const field = item.field.toLowerCase();
  const isPrice = rules.priceFields.includes(field);
  if (rules.protectedFields.includes(field)) return 'the field is protected';
  if (kind === 'listing_update')
    return isPrice || field === 'stock' ? 'a listing update cannot touch price or stock' : undefined;
  if (kind === 'promotion') return priceBreach(item, currency, { down: rules.maxPromotion, up: 0 });
  // A price update is held to the limit whatever its field is called, so a missing setting lets nothing through.
  if (isPrice || kind === 'price_update')
    return priceBreach(item, currency, { down: rules.maxPriceMove, up: rules.maxPriceMove });
  if (field === 'stock') return restockBreach(item, rules.maxRestock);
  if (field === 'budget') return budgetBreach(item, currency, rules.maxCampaignBudget);
  return undefined;
}

function priceBreach(
  item: ChangeItem,
  currency: string,
  limits: { down: Rate; up: Rate },
): string | undefined {
  const [before, after, floor = 0] = [item.before, item.after, item.floor].map((text) =>
    amountOf(text, currency),
  );
  if (!before) return 'it has no current price to compare with';
  if (after === undefined) return notAnAmount(currency);
  if (after === 0) return 'a price must be above zero';
  const [direction, limit] = after < before ? ['cut', limits.down] : ['rise', limits.up];
  if (Math.abs(after - before) > allowedMove(before, limit))
    return `${item.before} to ${item.after} is a ${direction} of more than ${(limit * 100) / WHOLE}%`;
  return after < before && after < floor ? `${item.after} is below its floor of ${item.floor}` : undefined;
}

function restockBreach({ before, after }: ChangeItem, most: number): string | undefined {
  const units = Number(after ?? NaN) - Number(before ?? NaN);
  return Number.isInteger(units) && units > 0 && units <= most
    ? undefined
    : `a restock adds 1 to ${most} units`;
}

function budgetBreach({ after }: ChangeItem, currency: string, most: Amount): string | undefined {
  const budget = amountOf(after, currency);
  if (budget === undefined) return notAnAmount(currency);
  return budget > most ? `a budget is at most ${formatMoney(most, currency)}` : undefined;
}

function amountOf(text: string | null | undefined, currency: string): Amount | undefined {
  return parseDecimal(text ?? '', minorDigits(currency));
}

function notAnAmount(currency: string): string {
  return `an amount of ${currency} has at most ${minorDigits(currency)} decimals`;
}

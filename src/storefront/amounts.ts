import { z } from 'zod';
import { ToolRefusal } from '../agents/tools/tool.ts';
import { money } from '../config/fields.ts';
import type { Amount } from '../money/arithmetic.ts';

/** An amount as a tool takes it. Models write numbers as readily as strings. */
export const amountArgument = z
  .union([z.string().max(30), z.number()])
  .transform(String)
  .describe('In major units, such as "24.50"');

/** Refuses a fraction of the currency's smallest unit, and never rounds. */
export function amountIn(text: string, currency: string): Amount {
  const { data, error } = money(currency).safeParse(text);
  if (error) throw new ToolRefusal(`${text} is not an amount. ${error.issues[0]?.message}.`);
  return data;
}

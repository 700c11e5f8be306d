import { z } from 'zod';
import { money, percent, webUrl } from '../config/fields.ts';
import { country, taxSchema } from '../config/pricing-schema.ts';
import { currencySchema } from '../config/shop-schema.ts';
import { UserError } from '../errors.ts';

/** Amounts and percentages are in major units, as shop.yaml has them. */
export interface Answers {
  name: string;
  currency: string;
  terms: string;
  privacy: string;
  shipTo: string[];
  shipping: number;
  tax: { country: string; region?: string; percent: number }[];
  taxIncluded?: boolean;
  taxShipping?: boolean;
}

export type Given = Partial<Record<keyof Answers, string>>;

/** Puts a question to a person. */
export type Ask = (question: string) => Promise<string>;

const QUESTIONS: Record<keyof Answers, string> = {
  name: "The shop's name",
  currency: 'Its currency, such as USD',
  terms: 'The URL of its terms of sale',
  privacy: 'The URL of its privacy policy',
  shipTo: 'The countries it ships to, such as US,CA',
  shipping: 'The price of shipping, such as 4.99',
  tax: 'Its tax rates, such as US-CA=7.25,US-NY=4 or DE=19, or none',
  taxIncluded: 'Whether prices include tax: yes or no',
  taxShipping: 'Whether shipping is taxed: yes or no',
};

const list = z
  .string()
  .toUpperCase()
  .transform((text) => text.split(',').map((each) => each.trim()));

const yesOrNo = z.stringbool({ error: 'Write yes or no' });

/** Checked as shop.yaml will check it, but kept in the unit that it was written in. */
function figure(schema: z.ZodType<number>): z.ZodType<number, string> {
  return z.string().superRefine(conformsTo(schema)).transform(Number);
}

function conformsTo(schema: z.ZodType): (value: unknown, context: z.RefinementCtx) => void {
  return (value, context) =>
    schema.safeParse(value).error?.issues.forEach(({ message }) => context.addIssue(message));
}

const taxRate = z
  .string()
  .transform((text): unknown => ({
    .../^(?<country>\w+)(-(?<region>\w+))? *= *(?<percent>.*?)%?$/.exec(text)?.groups,
  }))
  .pipe(
    z.object({
      country: z.string('Write each rate as a place and a percentage with a point, such as US-CA=7.25'),
      region: z.string().optional(),
      percent: figure(percent),
    }),
  );

const taxRates = list
  .transform((rates) => (String(rates) === 'NONE' ? [] : rates))
  .pipe(z.array(taxRate))
  .superRefine((rates, context) => conformsTo(taxSchema)({ rates }, context));

/** Takes each answer from the flags or else from a person. Nothing about money or tax has a default. */
export async function gatherAnswers(given: Given, ask: Ask | undefined): Promise<Answers> {
  if (!ask) requireAll(given);

  async function answer<Value>(key: keyof Answers, schema: z.ZodType<Value>): Promise<Value> {
    for (let fault = ''; ;) {
      const text = given[key] ?? (await ask?.(`${fault}${QUESTIONS[key]}: `));
      const result = schema.safeParse(text?.trim());
      if (result.success) return result.data;
      fault = `${result.error.issues[0]?.message}.\n`;
      if (!ask || given[key] !== undefined) throw new UserError(`${flagOf(key)}: ${fault.trim()}`);
    }
  }

  const name = await answer('name', z.string().min(1, 'Write a name'));
  const currency = await answer('currency', currencySchema.shape.currency);
  const answers = {
    name,
    currency,
    terms: await answer('terms', webUrl),
    privacy: await answer('privacy', webUrl),
    shipTo: await answer('shipTo', list.pipe(z.array(country))),
    shipping: await answer('shipping', figure(money(currency))),
    tax: await answer('tax', taxRates),
  };
  if (answers.tax.length === 0) return answers;
  return {
    ...answers,
    taxIncluded: await answer('taxIncluded', yesOrNo),
    taxShipping: await answer('taxShipping', yesOrNo),
  };
}

function requireAll(given: Given): void {
  const isTaxFree = given.tax?.trim().toLowerCase() === 'none';
  const missing = (Object.keys(QUESTIONS) as (keyof Answers)[]).filter(
    (key) => given[key] === undefined && !(isTaxFree && key.startsWith('tax')),
  );
  if (missing.length === 0) return;
  const lines = missing.map((key) => `  ${flagOf(key).padEnd(16)}${QUESTIONS[key]}`);
  throw new UserError(['Without a terminal to ask in, init needs these flags:', ...lines].join('\n'));
}

function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;
}

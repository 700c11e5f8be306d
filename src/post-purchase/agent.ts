import { z } from 'zod';
import { defineAgent } from '../agents/agent.ts';
import { STAGES } from '../orders/order.ts';
import { PHRASEBOOKS } from './phrases.ts';
import { LANGUAGES, TONES } from './settings.ts';

const occasion = z.strictObject({ stage: z.enum(STAGES), tone: z.enum(TONES), language: z.enum(LANGUAGES) });
const wording = z.object({ subject: z.string().min(1).max(120), body: z.string().min(1).max(600) });

export type MessageKind = z.output<typeof occasion>;

/** A message with placeholders where its facts go. Whoever words it never sees an order or a buyer. */
export type Wording = z.output<typeof wording>;

export const PLACEHOLDER = /\{(company|order|link)\}/g;

export const postPurchaseAgent = defineAgent({
  name: 'post_purchase',
  input: occasion,
  scopes: [],
  perceive: (kind) => Promise.resolve({ ...kind, keyword: PHRASEBOOKS[kind.language].keywords[kind.stage] }),
  topicOf,
  policy({ stage, tone, language }): Wording {
    const { verbs, keywords, subject, urgentSubject, tones } = PHRASEBOOKS[language];
    const tell = (text: string): string => text.replace('{news}', `${verbs[stage]} ${keywords[stage]}`);
    return { subject: tell(tone === 'urgent' ? urgentSubject : subject), body: tell(tones[tone].body) };
  },

  instructions:
    "You word a shop's message about an order, in the given language and tone, with no greeting or signature. Subject and body each contain the keyword. Write {company} for the shop. The body contains {order} for the order's number, and {link}, between spaces, for its link. State nothing else: no number, date, carrier, address, amount, offer or link of your own.",
  answer: wording,
  objectionTo,
});

export function topicOf({ stage, tone, language }: MessageKind): string {
  return `${stage} ${tone} ${language}`;
}

/** Facts and links can enter a message only through its placeholders, so any other is not the order's own. */
function objectionTo({ subject, body }: Wording, { stage, language }: MessageKind): string | undefined {
  const { keywords, promises } = PHRASEBOOKS[language];
  const prose = `${subject} ${body}`.replace(PLACEHOLDER, 'x').normalize('NFKC');
  if (!body.includes('{order}') || !body.includes('{link}')) return 'The body needs {order} and {link}.';
  if (/\S\{link\}|\{link\}\S/.test(body) || /\{link\}|\n/.test(subject))
    return '{link} must stand alone in the body, and the subject must be one line.';
  if (/[^\p{Script=Latin} \n.,:;!?¡¿'’"“”«»()…–—-]|\p{L}[.:]\p{L}/u.test(prose))
    return 'It holds a number, a link or a symbol of its own.';
  if (![subject, body].every((text) => mentions(text, [keywords[stage]])))
    return `Subject and body must each say "${keywords[stage]}".`;
  const otherStages = Object.values(keywords).filter((keyword) => keyword !== keywords[stage]);
  return mentions(prose, [...otherStages, ...promises])
    ? 'It states or promises something that the order does not say.'
    : undefined;
}

function mentions(text: string, patterns: string[]): boolean {
  return new RegExp(`(?<!\\p{L})(${patterns.join('|')})(?!\\p{L})`, 'iu').test(text);
}

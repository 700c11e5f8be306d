import { createHash } from 'node:crypto';
import type { PricingRules } from '../config/pricing-schema.ts';
import type { Answers, Questions } from './answer-schemas.ts';
import { builtInSystems } from './built-in.ts';
import type { BuiltInSystems, StockQuestion } from './interfaces.ts';
import type { SystemName } from './settings.ts';

export type QuotingSystem = Exclude<SystemName, 'orders'>;

/** What the shop's systems have just said, by a digest of the question. So an answer fits no other question. */
export type Gathered = Record<string, Answers[QuotingSystem]>;

/** Stops pricing, and undoes the transaction that it runs in, until a system has been asked. */
export class Unanswered extends Error {
  override name = 'Unanswered';

  constructor(
    readonly system: QuotingSystem,
    readonly question: Questions[QuotingSystem],
    readonly digest: string,
  ) {
    super(`The shop's ${system} system must be asked first`);
  }
}

export interface Recalled extends BuiltInSystems {
  /** Returns once the catalog holds the present price and stock of these items. */
  stock(question: StockQuestion): void;
}

/** The systems as pricing meets them. They answer at once, from the built-in rules or from what has been gathered. */
export function recall(rules: PricingRules, gathered: Gathered = {}): Recalled {
  function answerOf<Name extends QuotingSystem>(
    name: Name,
    question: Questions[Name],
  ): Answers[Name] | undefined {
    if (!rules.systems?.[name]) return undefined;
    const digest = createHash('sha256')
      .update(JSON.stringify([name, question]))
      .digest('hex');
    const answer = gathered[digest];
    if (!answer) throw new Unanswered(name, question, digest);
    return answer as Answers[Name];
  }

  const builtIn = builtInSystems(rules);
  return {
    stock: (question) => void answerOf('stock', question),
    shipping: (question) => answerOf('shipping', question) ?? builtIn.shipping(question),
    tax: (question) => answerOf('tax', question) ?? builtIn.tax(question),
  };
}

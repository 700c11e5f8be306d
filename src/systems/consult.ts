import { deriveId } from '../secrets/tokens.ts';
import type { Services } from '../services.ts';
import type { StockQuestion } from './interfaces.ts';
import { SystemFailure } from './own-systems.ts';
import { type Gathered, type QuotingSystem, Unanswered } from './recall.ts';
import { refreshStock } from './stock.ts';

/** Three systems, and room for a price to move while they are asked. */
const MAX_QUESTIONS = 8;

/**
 * Runs work that prices something. Whenever it stops for want of an answer, this asks the shop's system and runs it
 * again. So each question rests on the answers before it, and no system is asked while a transaction is open.
 */
export async function consulting<Result>(
  { systems, database, secret }: Pick<Services, 'systems' | 'database' | 'secret'>,
  subjectId: string,
  work: (gathered: Gathered) => Promise<Result>,
): Promise<Result> {
  const gathered: Gathered = {};
  while (Object.keys(gathered).length < MAX_QUESTIONS) {
    try {
      return await work(gathered);
    } catch (error) {
      if (!(error instanceof Unanswered) || !systems) throw error;
      const { system, question, digest } = error;
      gathered[digest] =
        system === 'stock'
          ? await refreshStock(database, systems, question as StockQuestion)
          : await systems.ask<QuotingSystem>(system, question, deriveId(secret, system, subjectId, digest));
    }
  }
  throw new SystemFailure("The prices kept changing while the shop's systems were asked");
}

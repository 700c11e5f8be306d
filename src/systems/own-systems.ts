import type { Logger } from 'pino';
import { messageOf } from '../errors.ts';
import { ANSWER_SCHEMAS, type Answers, type Questions } from './answer-schemas.ts';
import type { BuiltInSystems, System } from './interfaces.ts';
import type { SystemName, SystemsSettings } from './settings.ts';

const MAX_CAUSE_LENGTH = 300;

/** A system gave no answer that can be used. The message is for the operator. */
export class SystemFailure extends Error {
  override name = 'SystemFailure';
}

/** A hook or a module's function. Neither is trusted to keep to its type. */
export type Endpoint = System<object, unknown>;

/** The one way to call the shop's own systems: within a deadline, and for an answer that has been checked. */
export class OwnSystems {
  constructor(
    private readonly endpoints: Partial<Record<SystemName, Endpoint>>,
    private readonly timeouts: Pick<SystemsSettings, 'quoteTimeout' | 'orderTimeout'>,
    private readonly builtIn: BuiltInSystems,
    private readonly log: Logger,
  ) {}

  /** Never call this inside a transaction. */
  async ask<Name extends SystemName>(
    name: Name,
    question: Questions[Name],
    idempotencyKey: string,
  ): Promise<Answers[Name]> {
    try {
      const given = await this.call(name, question, idempotencyKey);
      const { data, error } = ANSWER_SCHEMAS[name](question, given).safeParse(given);
      if (!error) return data;
      const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'top level'}: ${message}`);
      throw new Error(`its answer cannot be used (${faults.slice(0, 3).join('; ')})`);
    } catch (error) {
      const cause = messageOf(error).slice(0, MAX_CAUSE_LENGTH);
      this.log.warn({ system: name, idempotencyKey, cause }, "one of the shop's systems failed");
      throw new SystemFailure(`The shop's ${name} system failed: ${cause}`);
    }
  }

  private async call(name: SystemName, question: object, idempotencyKey: string): Promise<unknown> {
    const endpoint = this.endpoints[name];
    if (!endpoint) throw new Error('it is not set up');
    const timeoutMs = name === 'orders' ? this.timeouts.orderTimeout : this.timeouts.quoteTimeout;
    const deadline = new AbortController();
    const { signal } = deadline;
    const timer = setTimeout(() => deadline.abort(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
    // A module may pay no heed to the signal.
    const timedOut = new Promise<never>((_resolve, reject) =>
      signal.addEventListener('abort', () => reject(signal.reason as Error)),
    );
    try {
      // A copy, so that a module cannot change what its answer is checked against.
      const answer = endpoint(structuredClone(question), { idempotencyKey, signal, builtIn: this.builtIn });
      return await Promise.race([answer, timedOut]);
    } finally {
      clearTimeout(timer);
    }
  }
}

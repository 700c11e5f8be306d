import {
  type CircuitBreakerPolicy,
  ExponentialBackoff,
  handleWhen,
  isBrokenCircuitError,
  retry,
} from 'cockatiel';
import { z } from 'zod';
import { newBreaker } from '../breaker.ts';
import type { ToolCall } from '../models/chat.ts';
import type { ToolUse } from '../traces/trace.ts';
import type { Traces } from '../traces/traces.ts';
import { type Tool, type ToolContext, ToolRefusal } from './tool.ts';

const faults = handleWhen((error) => !(error instanceof ToolRefusal));
const twoRetries = retry(faults, { maxAttempts: 2, backoff: new ExponentialBackoff({ initialDelay: 20 }) });

/** `use` is the call as a trace shows it. */
export type ToolOutcome<Output = unknown> =
  | { kind: 'ok'; output: Output; use: ToolUse }
  /** `refused` is the caller's to mend, and `failed` is the shop's. Either text is safe to pass on. */
  | { kind: 'refused' | 'failed'; text: string; use: ToolUse };

/** Calls tools: checks scope and contract, retries, rests a tool that keeps failing, and audits. Never throws. */
export class Toolbox {
  private readonly breakers = new Map<string, CircuitBreakerPolicy>();

  constructor(private readonly traces: Pick<Traces, 'audit'>) {}

  call<Input, Output, Context extends ToolContext>(
    tool: Tool<Input, Output, Context>,
    input: unknown,
    context: Context,
  ): Promise<ToolOutcome<Output>> {
    return this.audited(tool.name, input, context, async () => {
      if (!context.scopes.includes(tool.scope))
        throw new ToolRefusal(`This tool needs the scope ${tool.scope}.`);
      const checked = tool.input.safeParse(input);
      if (!checked.success) throw new ToolRefusal(z.prettifyError(checked.error));
      const once = (): Promise<Output> => tool.run(checked.data, context);
      return this.breakerOf(tool.name).execute(async () =>
        tool.output.parse(await (tool.effect === 'write' ? once() : twoRetries.execute(once))),
      );
    });
  }

  /** Answers a call that a model made, which may name no tool or hold no JSON. */
  answer<Context extends ToolContext>(
    tools: readonly Tool<unknown, unknown, Context>[],
    call: ToolCall,
    context: Context,
  ): Promise<ToolOutcome> {
    const tool = tools.find(({ name }) => name === call.name);
    const input = parseJson(call.arguments || '{}');
    if (tool && input !== undefined) return this.call(tool, input, context);
    const refusal = new ToolRefusal(tool ? 'The arguments are not JSON.' : 'There is no such tool.');
    return this.audited(call.name, input, context, () => Promise.reject(refusal));
  }

  private async audited<Output>(
    tool: string,
    input: unknown,
    { caller, services }: ToolContext,
    work: () => Promise<Output>,
  ): Promise<ToolOutcome<Output>> {
    const began = performance.now();
    const note = (ending: Pick<ToolUse, 'output' | 'error'>): ToolUse => {
      const use = { tool, input, ...ending, latencyMs: Math.round(performance.now() - began) };
      // The trace holds the output. The audit log says who asked for what.
      this.traces.audit(caller, { ...use, output: undefined });
      return use;
    };
    try {
      const output = await work();
      return { kind: 'ok', output, use: note({ output }) };
    } catch (err) {
      if (err instanceof ToolRefusal)
        return { kind: 'refused', text: err.message, use: note({ error: err.message }) };
      const isResting = isBrokenCircuitError(err);
      if (!isResting) services.log.error({ err, tool }, 'a tool failed');
      const text = isResting ? `${tool} keeps failing, and is resting.` : `${tool} failed.`;
      return { kind: 'failed', text, use: note({ error: text }) };
    }
  }

  private breakerOf(name: string): CircuitBreakerPolicy {
    const breaker = this.breakers.get(name) ?? newBreaker(faults);
    this.breakers.set(name, breaker);
    return breaker;
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

import { randomId } from '../../secrets/tokens.ts';
import type { Services } from '../../services.ts';
import type { AgentDefinition } from '../agent.ts';
import type { Trace } from '../traces/trace.ts';
import { runEffects } from './effects.ts';
import { AgentLoop } from './loop.ts';
import type { RunRequest } from './run.ts';

export type RunOptions = Partial<Omit<RunRequest, 'agent' | 'input'>>;

export function requestFor(
  { shop }: Services,
  agent: string,
  input: unknown,
  options: RunOptions,
): RunRequest {
  const {
    id = randomId('run'),
    budget = shop.agents.budget,
    usesModel = false,
    isUnattended = true,
  } = options;
  return { ...options, id, agent, input, budget, usesModel, isUnattended };
}

/** Runs an agent as a plain function: by its policy unless told otherwise, with no workflow and no synced write. */
export async function runHere<Input, Facts, Answer>(
  services: Services,
  agent: AgentDefinition<Input, Facts, Answer>,
  input: Input,
  options: RunOptions = {},
): Promise<Trace & { facts?: Facts; result?: Answer }> {
  const effects = { ...runEffects(services, () => agent), saveRun: () => Promise.resolve() };
  const loop = new AgentLoop(requestFor(services, agent.name, input, options), effects);
  const trace = await loop.run();
  services.traces.record(trace);
  return { ...trace, facts: loop.facts as Facts | undefined, result: trace.result as Answer | undefined };
}

import type { z } from 'zod';
import type { Tool } from './tools/tool.ts';

/** Calls a tool within the agent's scopes, and adds the call to the trace. Throws unless it succeeds. */
export type UseTool = <Input, Output>(tool: Tool<Input, Output>, input: Input) => Promise<Output>;

/** A question put to the model before the one that decides. Its answer becomes a note for those after it. */
export interface Consultation {
  name: string;
  instructions: string;
  answer: z.ZodType;
}

/** What sets one agent apart. The loop in runs/loop.ts does the rest. Input, facts and answer are JSON. */
export interface AgentDefinition<Input = unknown, Facts = unknown, Answer = unknown> {
  /** Also its task, for the model router. */
  name: string;
  input: z.ZodType<Input>;
  scopes: readonly string[];
  /** Gathers all that the model and the policy get to see. */
  perceive(input: Input, use: UseTool, objective?: string): Promise<Facts>;
  /** Runs on the same topic recall each other's answers. */
  topicOf(facts: Facts): string;
  /** The answer without a model, and when the model fails. */
  policy(facts: Facts): Answer;

  instructions: string;
  /** What the model may call. */
  tools?: readonly Tool[];
  /** In stages. Those of one stage run in parallel. */
  consultations?: readonly (readonly Consultation[])[];
  answer: z.ZodType<Answer>;
  /** The verifier, for the model and the policy alike. `observed` holds the outputs of the model's tool calls. */
  objectionTo(answer: Answer, facts: Facts, observed: unknown[]): string | undefined;
}

export function defineAgent<Input, Facts, Answer>(
  agent: AgentDefinition<Input, Facts, Answer>,
): AgentDefinition<Input, Facts, Answer> {
  return agent;
}

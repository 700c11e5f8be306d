import { postPurchaseAgent } from '../post-purchase/agent.ts';
import { promotionAgent } from '../promotions/agent.ts';
import type { AgentDefinition } from './agent.ts';
import { recommendationAgent } from './recommendation.ts';
import { researchAgent } from './research.ts';

/** The agents that a workflow or an operator can run by name. */
export const AGENTS: readonly AgentDefinition[] = [
  researchAgent,
  promotionAgent,
  recommendationAgent,
  postPurchaseAgent,
];

export function agentNamed(name: string): AgentDefinition {
  const agent = AGENTS.find((each) => each.name === name);
  if (!agent) throw new Error(`No agent is named ${name}`);
  return agent;
}

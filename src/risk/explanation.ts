import { z } from 'zod';
import { defineAgent } from '../agents/agent.ts';
import { runHere } from '../agents/runs/run-here.ts';
import type { Services } from '../services.ts';
import type { Decision } from './decision.ts';
import { topDrivers } from './graph.ts';
import { scoreOf } from './observations.ts';
import { ACTIONS } from './policy.ts';
import { saveDecision } from './stores/decision-store.ts';

const grounds = z.strictObject({
  action: z.enum(ACTIONS),
  rule: z.string(),
  fraudScore: z.number(),
  signs: z.array(z.string()),
});

/** Its answer is words and nothing else, so a model has no way to change what was decided. */
export const explanationAgent = defineAgent({
  name: 'risk_explanation',
  input: grounds,
  scopes: [],
  perceive: (input) => Promise.resolve(input),
  topicOf: ({ action, rule }) => `${action} ${rule}`,
  policy: ({ action, rule, fraudScore, signs }) => ({
    text: [
      `The decision is ${action} (${rule}), at a fraud score of ${fraudScore}.`,
      ...(signs.length > 0 ? signs.map((sign) => `${sign}.`) : ['Nothing points to fraud.']),
    ].join(' '),
  }),

  instructions:
    "You explain a shop's risk decision to its operator, in two or three plain sentences. The decision has been made. Name its action as it is written, name no other action, and use no number that the facts do not hold.",
  answer: z.object({ text: z.string().min(1).max(1000) }),
  objectionTo({ text }, facts) {
    if (ACTIONS.some((action) => text.includes(action) !== (action === facts.action)))
      return `It must name ${facts.action} and no other action.`;
    const known = numbersIn(JSON.stringify(facts));
    const invented = numbersIn(text).find((number) => !known.includes(number));
    return invented === undefined ? undefined : `${invented} is not among the facts.`;
  },
});

/** Puts a decision into words, by a model if there is one, and keeps them with what they cost. */
export async function explainDecision(services: Services, decision: Decision): Promise<Decision> {
  const { action, rule, observations, checkoutId } = decision;
  const signs = topDrivers(decision).map(({ text }) => text);
  const input = { action, rule, fraudScore: scoreOf('fraud', observations), signs };
  const usesModel = services.models.modelFor(explanationAgent.name) !== undefined;
  const options = { subject: checkoutId, usesModel };
  const { id, path, usage, latencyMs, result } = await runHere(services, explanationAgent, input, options);
  const { text } = result ?? explanationAgent.policy(input);
  const explained = { ...decision, explanation: { id, path, usage, latencyMs, text } };
  await services.database.transaction((sql) => saveDecision(sql, explained));
  return explained;
}

function numbersIn(text: string): number[] {
  return (text.match(/\d+(\.\d+)?/g) ?? []).map(Number);
}

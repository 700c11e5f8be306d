import { setTimeout as sleep } from 'node:timers/promises';
import { deriveId } from '../../secrets/tokens.ts';
import type { Services } from '../../services.ts';
import type { AgentDefinition } from '../agent.ts';
import { findMemories } from '../memory-store.ts';
import { openTrace } from './loop.ts';
import { requestFor } from './run-here.ts';

/** A topic goes to the model at most once in this long, however many ask. */
const ASKED_EVERY_MS = 60_000;

export interface Occasion {
  subject: string;
  /** Epoch milliseconds. */
  deadline: number;
}

export interface Topic {
  /** What the agent's `topicOf` gives for this input. */
  topic: string;
  /** How long a remembered answer is good for. */
  lastsMs: number;
}

export type Advice<Answer> = { kind: 'answered'; answer: Answer } | { kind: 'unanswered'; reason: string };

export async function rememberedAnswer<Input, Facts, Answer>(
  { database }: Services,
  { name }: AgentDefinition<Input, Facts, Answer>,
  { topic, lastsMs }: Topic,
): Promise<Answer | undefined> {
  const [latest] = await findMemories<Answer>(database.read, { agent: name, topic }, 1);
  return latest && Date.now() - latest.at < lastsMs ? latest.answer : undefined;
}

/** A model's verified answer: from memory, or from a run that ends by the deadline. A late run goes on, and is remembered. */
export async function consultModel<Input, Facts, Answer>(
  services: Services,
  agent: AgentDefinition<Input, Facts, Answer>,
  input: Input,
  question: Topic & Occasion,
): Promise<Advice<Answer>> {
  const { models, runs, secret, log } = services;
  const known = await rememberedAnswer(services, agent, question);
  if (known) {
    const trace = openTrace(requestFor(services, agent.name, input, { subject: question.subject }));
    const steps = [{ phase: 'perceive' as const, note: "A model's earlier answer is used again" }];
    services.traces.record({ ...trace, status: 'done', path: 'model', steps, result: known });
    return { kind: 'answered', answer: known };
  }
  if (!models.isUp(agent.name)) return { kind: 'unanswered', reason: 'The model keeps failing' };

  const { topic, subject, deadline } = question;
  const id = deriveId(secret, 'run', agent.name, topic, String(Math.floor(Date.now() / ASKED_EVERY_MS)));
  const ended = runs.launch(requestFor(services, agent.name, input, { id, subject, usesModel: true }));
  if (!ended) return { kind: 'unanswered', reason: 'The model is busy with other runs' };

  const noted = ended.catch((err: unknown) => log.warn({ err, run: id }, 'lost track of a run'));
  await until(deadline, noted);
  const answer = await rememberedAnswer(services, agent, question);
  return answer
    ? { kind: 'answered', answer }
    : { kind: 'unanswered', reason: 'No verified answer came in time' };
}

/** Undefined once the deadline has passed. It rests on a timer of this process: a workflow's can fire a second late. */
export function until<Result>(deadline: number, work: Promise<Result>): Promise<Result | undefined> {
  return Promise.race([work, sleep(Math.max(0, deadline - Date.now()), undefined, { ref: false })]);
}

import { z } from 'zod';
import type { Services } from '../../services.ts';
import type { AgentDefinition, Consultation, UseTool } from '../agent.ts';
import { fence, FENCE_RULE } from '../fence.ts';
import { recall, remember } from '../memory-store.ts';
import type { ChatRequest } from '../models/chat.ts';
import type { ModelRouter } from '../models/router.ts';
import { jsonSchemaOf, specOf, type ToolContext } from '../tools/tool.ts';
import { parseJson } from '../tools/toolbox.ts';
import type { ToolUse } from '../traces/trace.ts';
import type { Question, RunEffects, RunRequest } from './run.ts';

class ToolUnusable extends Error {}

/** Binds the loop to an agent's definition, and to the shop's models, tools and database. */
export function runEffects(
  services: Services,
  agentOf: (run: RunRequest) => AgentDefinition,
  signal?: () => AbortSignal,
): RunEffects {
  const { database, models, toolbox, traces } = services;
  const contextOf = (run: RunRequest): ToolContext => ({
    services,
    caller: run.id,
    scopes: agentOf(run).scopes,
  });

  return {
    ...reasoning(models, agentOf, signal),

    async perceive(run) {
      const agent = agentOf(run);
      const uses: ToolUse[] = [];
      const use: UseTool = async (tool, input) => {
        const outcome = await toolbox.call(tool, input, contextOf(run));
        uses.push(outcome.use);
        if (outcome.kind !== 'ok') throw new ToolUnusable(outcome.text);
        return outcome.output;
      };
      try {
        const facts = await agent.perceive(run.input, use, run.objective);
        const topic = agent.topicOf(facts);
        const memories = run.usesModel
          ? await recall(database.read, { agent: agent.name, topic }, run.objective)
          : [];
        return { uses, brief: { facts, topic, memories, stages: stagesOf(agent) } };
      } catch (error) {
        if (error instanceof ToolUnusable) return { uses, failure: error.message };
        throw error;
      }
    },

    async callTool(run, call, callId) {
      const outcome = await toolbox.answer(agentOf(run).tools ?? [], call, { ...contextOf(run), callId });
      return {
        text: fence(outcome.kind === 'ok' ? outcome.output : { error: outcome.text }),
        use: outcome.use,
      };
    },

    saveRun: (trace, topic) =>
      database.transaction(async (sql) => {
        const { id, agent, objective, result: answer } = trace;
        await traces.save(sql, trace);
        if (topic !== undefined)
          await remember(sql, id, { agent, topic }, { objective, answer, at: Date.now() });
      }),
  };
}

/** The effects that need no database. */
export function reasoning(
  models: ModelRouter,
  agentOf: (run: RunRequest) => AgentDefinition,
  signal?: () => AbortSignal,
): Pick<RunEffects, 'askModel' | 'verify'> {
  return {
    askModel(run, question) {
      return models.chat({
        ...promptOf(agentOf(run), run, question),
        signal: timeLimit(question.timeLeftMs, signal),
      });
    },

    verify(run, proposal, facts, observed) {
      const agent = agentOf(run);
      const consultation =
        proposal.kind === 'model' ? consultationOf(agent, proposal.consultation) : undefined;
      const given =
        proposal.kind === 'model' ? parseJson(withoutCodeFence(proposal.text)) : agent.policy(facts);
      const { success, data: answer, error } = (consultation ?? agent).answer.safeParse(given);
      const misshapen = error && (given === undefined ? 'It is not JSON.' : z.prettifyError(error));
      const reason = success && !consultation ? agent.objectionTo(answer, facts, observed) : misshapen;
      return Promise.resolve(reason ? { kind: 'rejected', reason } : { kind: 'accepted', answer });
    },
  };
}

export function timeLimit(timeLeftMs: number, signal?: () => AbortSignal): AbortSignal {
  // A timer may fire a moment early, and the loop must then find its time spent.
  const limit = AbortSignal.timeout(Math.max(0, timeLeftMs) + 5);
  return AbortSignal.any(signal ? [limit, signal()] : [limit]);
}

export function stagesOf({ consultations = [] }: AgentDefinition): string[][] {
  return consultations.map((stage) => stage.map(({ name }) => name));
}

function promptOf(agent: AgentDefinition, { objective }: RunRequest, question: Question): ChatRequest {
  const { facts, memories, notes, conversation } = question;
  const consultation = consultationOf(agent, question.consultation);
  const { instructions, answer } = consultation ?? agent;
  const tools = consultation ? [] : (agent.tools ?? []).map(specOf);
  const schema = jsonSchemaOf(answer);
  const material = [
    objective && `Objective: ${objective}`,
    `Facts: ${fence(facts)}`,
    Object.keys(notes).length > 0 && `Notes: ${fence(notes)}`,
    !consultation && memories.length > 0 && `Earlier answers: ${fence(memories)}`,
  ];
  const rules = [instructions, FENCE_RULE, `Answer only with JSON of this schema: ${JSON.stringify(schema)}`];
  return {
    task: agent.name,
    messages: [
      { role: 'system', text: rules.join('\n\n') },
      { role: 'user', text: material.filter(Boolean).join('\n\n') },
      ...conversation,
    ],
    tools,
    // A server that enforces the schema leaves a model no way to call a tool.
    answerSchema: tools.length === 0 ? schema : undefined,
  };
}

function consultationOf(agent: AgentDefinition, name: string | undefined): Consultation | undefined {
  return agent.consultations?.flat().find((consultation) => consultation.name === name);
}

function withoutCodeFence(text: string): string {
  return text.trim().replace(/^```(?:json)?|```$/g, '');
}

import { fence } from '../agents/fence.ts';
import type { ChatMessage } from '../agents/models/chat.ts';
import { timeLimit } from '../agents/runs/effects.ts';
import type { RunEffects } from '../agents/runs/run.ts';
import { specOf } from '../agents/tools/tool.ts';
import { hasEnded, type Trace } from '../agents/traces/trace.ts';
import type { Services } from '../services.ts';
import { assistantFor } from './assistants.ts';
import { changeTurn, findTurn, listTurns } from './conversation-store.ts';
import type { Turn } from './conversation.ts';
import { LiveReplies } from './live-replies.ts';
import { promptOf, spokenIn } from './prompt.ts';

const TURNS_REMEMBERED = 30;
const GIVEN_UP = 'The turn has been given up';

/** Binds the agents' one loop to a turn of a conversation. A run holds only the turn's id: the rest is in the database. */
export function turnEffects(services: Services, signal: () => AbortSignal): RunEffects {
  const { database, models, traces, shop, log } = services;
  const live = new LiveReplies(database, log);
  const change = (id: string, how: (turn: Turn) => Partial<Turn>): Promise<void> =>
    database.transaction((sql) => changeTurn(sql, id, how));
  const running = async (id: string): Promise<Turn | undefined> => {
    const turn = await findTurn(database.read, id);
    return turn?.status === 'running' ? turn : undefined;
  };
  const turnsBefore = async ({ conversationId, position }: Turn): Promise<Turn[]> =>
    (await listTurns(database.read, conversationId, TURNS_REMEMBERED + 1)).filter(
      (turn) => turn.position < position,
    );

  return {
    async perceive({ id }) {
      const turn = await running(id);
      if (!turn) return { uses: [], failure: GIVEN_UP };
      const assistant = assistantFor(services, turn.principal);
      try {
        const context = await assistant.context();
        const events = await assistant.eventsFor(id, await turnsBefore(turn));
        if (events.length > 0) await change(id, () => ({ events }));
        const facts = { shop: shop.name, currency: shop.currency, now: new Date().toISOString(), ...context };
        return { uses: [], brief: { facts, topic: '', memories: [], stages: [] } };
      } catch (err) {
        log.error({ err, run: id }, 'could not begin a turn');
        return { uses: [], failure: "The shop's systems did not answer" };
      }
    },

    async askModel({ id, agent }, { facts, conversation, timeLeftMs }) {
      const turn = await running(id);
      if (!turn) return { kind: 'failed', reason: GIVEN_UP, isRetryable: false };
      const { instructions, tools } = assistantFor(services, turn.principal);
      if (conversation.length > 0) await change(id, () => ({ transcript: conversation }));
      let text = '';
      return models.chat({
        task: agent,
        messages: [...promptOf(instructions, facts, await turnsBefore(turn), turn), ...conversation],
        tools: tools.map(specOf),
        onText: (more) =>
          live.show(id, spokenIn([...conversation, { role: 'assistant', text: (text += more) }])),
        signal: timeLimit(timeLeftMs, signal),
      });
    },

    async callTool({ id }, call, callId) {
      const turn = await running(id);
      if (!turn)
        return { text: GIVEN_UP, use: { tool: call.name, input: undefined, error: GIVEN_UP, latencyMs: 0 } };
      const { outcome, ...more } = await assistantFor(services, turn.principal).answer(call, callId);
      const { use } = outcome;
      await change(id, ({ calls }) => ({
        calls: { ...calls, [callId]: { tool: use.tool, error: use.error, ...more } },
      }));
      return { text: fence(outcome.kind === 'ok' ? outcome.output : { error: outcome.text }), use };
    },

    /** No policy can converse, so its turn ends the run with no answer. */
    verify(_run, proposal) {
      if (proposal.kind === 'policy') return Promise.resolve({ kind: 'accepted', answer: '' });
      const { text } = proposal;
      return Promise.resolve(
        text.trim() ? { kind: 'accepted', answer: text } : { kind: 'rejected', reason: 'It is empty.' },
      );
    },

    saveRun: (trace) =>
      database.transaction(async (sql) => {
        // Words and tools' answers stay out of the trace, which outlives the conversation and which other operators read.
        const steps = trace.steps.map(({ output, rawOutput, ...step }) => step);
        await traces.save(sql, { ...trace, steps, result: undefined });
        if (hasEnded(trace)) await changeTurn(sql, trace.id, (turn) => endingOf(turn, trace));
      }),
  };
}

function endingOf({ transcript }: Turn, { result, reason }: Trace): Partial<Turn> {
  if (!result)
    return {
      status: 'failed',
      reply: spokenIn(transcript),
      error: `The assistant could not answer. ${reason}.`,
    };
  const whole: ChatMessage[] = [...transcript, { role: 'assistant', text: result as string }];
  return { status: 'done', reply: spokenIn(whole), transcript: whole };
}

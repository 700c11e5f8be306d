import { activityInfo, ApplicationFailure, cancellationSignal } from '@temporalio/activity';
import { agentNamed } from '../src/agents/registry.ts';
import { runEffects } from '../src/agents/runs/effects.ts';
import type { RunEffects } from '../src/agents/runs/run.ts';
import { isAssistant } from '../src/assistants/conversation.ts';
import { turnEffects } from '../src/assistants/turn-effects.ts';
import type { Services } from '../src/services.ts';
import { heartbeating } from './heartbeat.ts';

const MODEL_ATTEMPTS = 3;

export function agentRunActivities(services: Services): RunEffects {
  const ofAgents = runEffects(services, ({ agent }) => agentNamed(agent), cancellationSignal);
  const ofAssistants = turnEffects(services, cancellationSignal);
  const effectsOf = ({ agent }: { agent: string }): RunEffects =>
    isAssistant(agent) ? ofAssistants : ofAgents;
  return {
    perceive: (run) => effectsOf(run).perceive(run),
    verify: (run, ...rest) => effectsOf(run).verify(run, ...rest),
    saveRun: (trace, topic) => effectsOf(trace).saveRun(trace, topic),
    callTool: (run, ...rest) => heartbeating(() => effectsOf(run).callTool(run, ...rest)),

    async askModel(run, question) {
      const { attempt, scheduledTimestampMs } = activityInfo();
      const endsAt = scheduledTimestampMs + question.timeLeftMs;
      const reply = await heartbeating(() =>
        effectsOf(run).askModel(run, { ...question, timeLeftMs: endsAt - Date.now() }),
      );
      if (reply.kind !== 'failed') return reply;
      // A worker that is stopping hands the call to the next.
      cancellationSignal().throwIfAborted();
      const nextRetryDelay = reply.retryAfterMs ?? 250 * attempt;
      if (!reply.isRetryable || attempt >= MODEL_ATTEMPTS || Date.now() + nextRetryDelay > endsAt)
        return reply;
      throw ApplicationFailure.create({
        type: 'ModelUnavailable',
        message: reply.reason,
        nextRetryDelay,
        category: 'BENIGN',
      });
    },
  };
}

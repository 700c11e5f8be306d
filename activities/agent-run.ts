import { activityInfo, ApplicationFailure, cancellationSignal } from '@temporalio/activity';
import { agentNamed } from '../src/agents/registry.ts';
import { runEffects } from '../src/agents/runs/effects.ts';
import type { RunEffects } from '../src/agents/runs/run.ts';
import type { Services } from '../src/services.ts';
import { heartbeating } from './heartbeat.ts';

const MODEL_ATTEMPTS = 3;

export function agentRunActivities(services: Services): RunEffects {
  const effects = runEffects(services, ({ agent }) => agentNamed(agent), cancellationSignal);
  return {
    ...effects,
    callTool: (...call) => heartbeating(() => effects.callTool(...call)),

    async askModel(run, question) {
      const { attempt, scheduledTimestampMs } = activityInfo();
      const endsAt = scheduledTimestampMs + question.timeLeftMs;
      const reply = await heartbeating(() =>
        effects.askModel(run, { ...question, timeLeftMs: endsAt - Date.now() }),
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

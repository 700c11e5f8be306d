import {
  ActivityFailure,
  CancellationScope,
  condition,
  defineSignal,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
} from '@temporalio/workflow';
import { AgentLoop } from '../src/agents/runs/loop.ts';
import { type Decision, DECISION_SIGNAL, type RunEffects, type RunRequest } from '../src/agents/runs/run.ts';

const OPERATOR_ANSWERS_WITHIN = '7 days';

const decisionSignal = defineSignal<[Decision]>(DECISION_SIGNAL);

// Model and tool calls are regular activities, so one that has finished is never made again.
const calls = proxyActivities<RunEffects>({
  startToCloseTimeout: '1h',
  heartbeatTimeout: '5s',
  cancellationType: 'TRY_CANCEL',
  retry: { initialInterval: '200ms', maximumAttempts: 6 },
});
const local = proxyLocalActivities<RunEffects>({
  startToCloseTimeout: '10s',
  retry: { initialInterval: '200ms', maximumInterval: '1m' },
});

/** One run of an agent with a model. It returns a line that says how it ended. */
export async function agentRun(request: RunRequest): Promise<string> {
  let decision: Decision | undefined;
  const callScopes: CancellationScope[] = [];
  const hasEndedRun = (): boolean => decision?.kind === 'end';
  const end = (): void => {
    decision = { kind: 'end' };
    for (const scope of callScopes) scope.cancel();
  };

  async function awaitDecision(): Promise<Decision> {
    await condition(() => decision !== undefined, OPERATOR_ANSWERS_WITHIN);
    const made = decision ?? { kind: 'end' };
    if (made.kind === 'resume') decision = undefined;
    return made;
  }

  async function orElse<Result>(call: () => Promise<Result>, failure: Result): Promise<Result> {
    if (hasEndedRun()) return failure;
    const scope = new CancellationScope();
    callScopes.push(scope);
    try {
      return await scope.run(call);
    } catch (error) {
      if (error instanceof ActivityFailure || isCancellation(error)) return failure;
      throw error;
    }
  }

  const error = 'The call did not finish';
  const effects: RunEffects = {
    perceive: (...args) => local.perceive(...args),
    verify: (...args) => local.verify(...args),
    saveRun: (...args) => local.saveRun(...args),
    askModel: (...args) =>
      orElse(() => calls.askModel(...args), { kind: 'failed', reason: error, isRetryable: false }),
    callTool: (run, call, id) =>
      orElse(() => calls.callTool(run, call, id), {
        text: error,
        use: { tool: call.name, input: undefined, error, latencyMs: 0 },
      }),
  };
  const loop = new AgentLoop(request, effects, { hasEndedRun, awaitDecision });

  setHandler(decisionSignal, (sent) => {
    if (sent.kind === 'end') end();
    else if (loop.trace.status === 'escalated') decision ??= sent;
  });
  CancellationScope.current().cancelRequested.catch(end);

  const { status, path } = await CancellationScope.nonCancellable(() => loop.run());
  return status === 'done' ? `done by ${path}` : status;
}

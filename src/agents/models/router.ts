import { type CircuitBreakerPolicy, handleWhen, isBrokenCircuitError } from 'cockatiel';
import { UserError } from '../../errors.ts';
import { observedModelCall } from '../../telemetry/calls.ts';
import { BREAKER_REST_MS, newBreaker } from '../breaker.ts';
import type { ModelSettings } from '../settings.ts';
import type { ChatReply, ChatRequest, Embedded, ModelFailure } from './chat.ts';
import { Endpoint } from './endpoint.ts';

export const EMBEDDING_TASK = 'embedding';

interface Route {
  endpoint: Endpoint;
  breaker: CircuitBreakerPolicy;
  restsUntil: number;
}

class CallFailed extends Error {
  constructor(
    readonly failure: ModelFailure,
    /** False when the caller gave up, or sent something that only this request is refused for. */
    readonly countsAgainstModel = true,
  ) {
    super(failure.reason);
  }
}

/** Picks a model for each task, falls back to the next when one fails, and meters what it cost. Never throws. */
export class ModelRouter {
  private readonly routes: Route[];

  constructor(models: readonly ModelSettings[], variables: Record<string, string | undefined>) {
    this.routes = models.map((settings) => {
      const { keyVariable, name } = settings;
      if (keyVariable && !variables[keyVariable])
        throw new UserError(`${keyVariable} is not set, and the model ${name} needs it.`);
      const route = {
        endpoint: new Endpoint(settings, keyVariable && variables[keyVariable]),
        breaker: newBreaker(handleWhen((error) => error instanceof CallFailed && error.countsAgainstModel)),
        restsUntil: 0,
      };
      route.breaker.onBreak(() => (route.restsUntil = Date.now() + BREAKER_REST_MS));
      return route;
    });
  }

  get hasChatModel(): boolean {
    return this.routes.some(({ endpoint }) => endpoint.settings.tasks?.join() !== EMBEDDING_TASK);
  }

  /** The name of the first model for a task, if the shop has one. */
  modelFor(task: string): string | undefined {
    return this.routesFor(task)[0]?.endpoint.settings.name;
  }

  /** Whether some model for the task has not just failed again and again. */
  isUp(task: string): boolean {
    return this.routesFor(task).some(({ restsUntil }) => restsUntil <= Date.now());
  }

  chat(request: ChatRequest): Promise<ChatReply | ModelFailure> {
    let hasSpoken = false;
    const onText = (text: string): void => {
      hasSpoken = true;
      request.onText?.(text);
    };
    return this.firstToAnswer(
      this.routesFor(request.task),
      (endpoint, signal) =>
        observedModelCall('chat', endpoint.settings.name, () =>
          endpoint.chat({ ...request, onText: request.onText && onText }, signal),
        ),
      request.signal,
      () => !hasSpoken,
    );
  }

  /** Vectors of different models cannot be compared, so only other servers of the first model are fallbacks. */
  embed(texts: string[], signal?: AbortSignal): Promise<Embedded | ModelFailure> {
    const model = this.modelFor(EMBEDDING_TASK);
    const routes = this.routesFor(EMBEDDING_TASK).filter(({ endpoint }) => endpoint.settings.name === model);
    return this.firstToAnswer(
      routes,
      (endpoint, limit) =>
        observedModelCall('embeddings', endpoint.settings.name, () => endpoint.embed(texts, limit)),
      signal,
    );
  }

  private routesFor(task: string): Route[] {
    const named = this.routes.filter(({ endpoint }) => endpoint.settings.tasks?.includes(task));
    const general = this.routes.filter(({ endpoint }) => !endpoint.settings.tasks);
    return task === EMBEDDING_TASK ? named : [...named, ...general];
  }

  private async firstToAnswer<Answer>(
    routes: Route[],
    ask: (endpoint: Endpoint, signal: AbortSignal) => Promise<Answer>,
    signal?: AbortSignal,
    mayFallBack = (): boolean => true,
  ): Promise<(Answer & { failures: string[] }) | ModelFailure> {
    const failures: ModelFailure[] = [];
    const reasons = (): string[] => failures.map(({ reason }) => reason);
    for (const { endpoint, breaker } of routes) {
      try {
        const answer = await breaker.execute(() => inTime(endpoint, ask, signal));
        return { ...answer, failures: reasons() };
      } catch (error) {
        const failure = isBrokenCircuitError(error) ? failed('keeps failing') : (error as CallFailed).failure;
        failures.push({ ...failure, reason: `${endpoint.settings.name} ${failure.reason}` });
        if (signal?.aborted || !mayFallBack()) break;
      }
    }
    return {
      ...failed(reasons().join('; ') || 'No model is set for this task'),
      isRetryable: failures.some(({ isRetryable }) => isRetryable),
      retryAfterMs: failures.find(({ retryAfterMs }) => retryAfterMs)?.retryAfterMs,
    };
  }
}

/** The client's own time-out ends with the headers, so a reply that stalls after them would hang. */
async function inTime<Answer>(
  endpoint: Endpoint,
  ask: (endpoint: Endpoint, signal: AbortSignal) => Promise<Answer>,
  signal: AbortSignal | undefined,
): Promise<Answer> {
  const { timeout } = endpoint.settings;
  const limit = AbortSignal.timeout(timeout);
  try {
    return await ask(endpoint, signal ? AbortSignal.any([limit, signal]) : limit);
  } catch (error) {
    if (signal?.aborted) throw new CallFailed(failed('was cut short'), false);
    if (limit.aborted) throw new CallFailed(failed(`did not answer within ${timeout} ms`, true));
    const { APIConnectionError } = await import('openai');
    if (error instanceof APIConnectionError) throw new CallFailed(failed('could not be reached', true));
    const { status, headers } = error as { status?: number; headers?: Headers };
    if (!status) throw new CallFailed(failed('sent an answer that could not be read', true));
    const failure = failed(`answered ${status}`, status >= 500 || [408, 409, 429].includes(status));
    const retryAfterMs = Number(headers?.get('retry-after')) * 1000 || undefined;
    throw new CallFailed({ ...failure, retryAfterMs }, status !== 400);
  }
}

function failed(reason: string, isRetryable = false): ModelFailure {
  return { kind: 'failed', reason, isRetryable };
}

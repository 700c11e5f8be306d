import { type Attributes, SpanKind } from '@opentelemetry/api';
import type { Usage } from '../agents/models/chat.ts';
import type { PaymentProvider } from '../payments/provider.ts';
import { isMeasuring, recordDuration } from './metrics.ts';
import { inSpan, isTracing } from './spans.ts';

const PSP_CALLS = new Set([
  'authorize',
  'authenticate',
  'capture',
  'void',
  'refund',
  'lookUp',
  'findAttempt',
  'openCardPage',
] satisfies (keyof PaymentProvider)[] as PropertyKey[]);

/** Traces and times each call to the PSP. With telemetry off, it is the provider itself. */
export function observedProvider(provider: PaymentProvider): PaymentProvider {
  if (!isTracing() && !isMeasuring()) return provider;
  return new Proxy(provider, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function') return member;
      const call = member.bind(target) as (...args: unknown[]) => Promise<unknown>;
      if (!PSP_CALLS.has(name)) return call;
      return (...args: unknown[]) => observedPspCall(provider.id, String(name), () => call(...args));
    },
  });
}

function observedPspCall(
  provider: string,
  operation: string,
  call: () => Promise<unknown>,
): Promise<unknown> {
  const options = { kind: SpanKind.CLIENT, attributes: { 'evertill.psp': provider } };
  return inSpan(`psp ${operation}`, options, async (span) => {
    const startedAt = performance.now();
    let outcome = 'unknown';
    try {
      const result = await call();
      outcome = (result as { kind?: string } | undefined)?.kind ?? 'answered';
      return result;
    } finally {
      span?.setAttribute('evertill.outcome', outcome);
      recordDuration('evertill_psp_call_seconds', startedAt, { operation, outcome });
    }
  });
}

/** Neither the prompt nor the answer is recorded. */
export function observedModelCall<Answer extends { usage: Usage }>(
  operation: 'chat' | 'embeddings',
  model: string,
  call: () => Promise<Answer>,
): Promise<Answer> {
  const attributes: Attributes = { 'gen_ai.operation.name': operation, 'gen_ai.request.model': model };
  return inSpan(`${operation} ${model}`, { kind: SpanKind.CLIENT, attributes }, async (span) => {
    const startedAt = performance.now();
    let outcome = 'failed';
    try {
      const answer = await call();
      outcome = 'answered';
      span?.setAttributes({
        'gen_ai.usage.input_tokens': answer.usage.inputTokens,
        'gen_ai.usage.output_tokens': answer.usage.outputTokens,
      });
      return answer;
    } finally {
      recordDuration('evertill_model_call_seconds', startedAt, { model, outcome });
    }
  });
}

import { defaultPayloadConverter, type Payload, type PayloadCodec } from '@temporalio/common';
import type { History } from '@temporalio/common/proto-utils';
import type { temporal } from '@temporalio/proto';

type HistoryEvent = temporal.api.history.v1.IHistoryEvent;
type Failure = temporal.api.failure.v1.IFailure;

/** An activity or a local activity. It has neither `result` nor `failure` while it runs. */
export interface Step {
  kind: 'step';
  name: string;
  summary: string;
  attempts: number;
  /** Why the attempt before the last one failed. Temporal keeps no earlier ones. */
  retriedAfter?: string;
  result?: { value: unknown };
  failure?: string;
}

/** What a history says, decrypted, with Temporal's bookkeeping left out. */
export type Happening = { at: number } & (
  | { kind: 'request' | 'signal'; name: string; input: unknown }
  | { kind: 'answer' | 'end'; output: unknown }
  | { kind: 'timer'; summary: string }
  | { kind: 'fault'; text: string }
  | Step
);

export async function readHappenings(
  codec: PayloadCodec,
  history: History,
  pending: temporal.api.workflow.v1.IPendingActivityInfo[] = [],
): Promise<Happening[]> {
  const reader = new HistoryReader(codec, pending);
  for (const event of history.events ?? []) await reader.read(event);
  return reader.happenings;
}

class HistoryReader {
  readonly happenings: Happening[] = [];
  private readonly steps = new Map<number, Step>();
  private readonly timers = new Map<number, string>();

  constructor(
    private readonly codec: PayloadCodec,
    private readonly pending: temporal.api.workflow.v1.IPendingActivityInfo[],
  ) {}

  async read(event: HistoryEvent): Promise<void> {
    const { seconds, nanos } = event.eventTime ?? {};
    const at = Number(seconds ?? 0) * 1000 + Math.floor((nanos ?? 0) / 1e6);
    const summary = (await this.valueOf<string>(event.userMetadata?.summary)) ?? '';
    const happening =
      (await this.message(event)) ?? (await this.step(event, summary)) ?? (await this.other(event, summary));
    if (happening) this.happenings.push(Object.assign(happening, { at }));
  }

  private async message(event: HistoryEvent): Promise<WithoutTime<Happening> | undefined> {
    const request = event.workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest?.input;
    if (request)
      return { kind: 'request', name: request.name ?? '', input: await this.firstOf(request.args) };
    const outcome = event.workflowExecutionUpdateCompletedEventAttributes?.outcome;
    if (outcome) return { kind: 'answer', output: await this.firstOf(outcome.success) };
    const signal = event.workflowExecutionSignaledEventAttributes;
    return signal
      ? { kind: 'signal', name: signal.signalName ?? '', input: await this.firstOf(signal.input) }
      : undefined;
  }

  private async step(event: HistoryEvent, summary: string): Promise<Step | undefined> {
    const marker = event.markerRecordedEventAttributes;
    if (marker?.markerName === 'core_local_activity') {
      const data = await this.firstOf<{ activity_type: string; attempt: number }>(marker.details?.data);
      const step: Step = {
        kind: 'step',
        name: data?.activity_type ?? '',
        summary,
        attempts: data?.attempt ?? 1,
      };
      if (marker.failure) return { ...step, failure: await this.textOf(marker.failure) };
      return { ...step, result: { value: await this.firstOf(marker.details?.result) } };
    }

    const scheduled = event.activityTaskScheduledEventAttributes;
    if (scheduled) {
      // A running activity's retries are not in the history yet.
      const running = this.pending.find(({ activityId }) => activityId === scheduled.activityId);
      const name = scheduled.activityType?.name ?? '';
      const step: Step = { kind: 'step', name, summary, attempts: running?.attempt ?? 1 };
      step.retriedAfter = await this.textOf(running?.lastFailure);
      this.steps.set(Number(event.eventId), step);
      return step;
    }

    const started = event.activityTaskStartedEventAttributes;
    const completed = event.activityTaskCompletedEventAttributes;
    const failed = event.activityTaskFailedEventAttributes ?? event.activityTaskTimedOutEventAttributes;
    const step = this.steps.get(Number((started ?? completed ?? failed)?.scheduledEventId));
    if (step && started) {
      step.attempts = started.attempt ?? 1;
      step.retriedAfter = await this.textOf(started.lastFailure);
    }
    if (step && completed) step.result = { value: await this.firstOf(completed.result) };
    if (step && failed) step.failure = await this.textOf(failed.failure);
    return undefined;
  }

  private async other(event: HistoryEvent, summary: string): Promise<WithoutTime<Happening> | undefined> {
    if (event.timerStartedEventAttributes) this.timers.set(Number(event.eventId), summary);
    const timer = this.timers.get(Number(event.timerFiredEventAttributes?.startedEventId));
    if (timer) return { kind: 'timer', summary: timer };

    const completed = event.workflowExecutionCompletedEventAttributes;
    if (completed) return { kind: 'end', output: await this.firstOf(completed.result) };
    if (event.workflowExecutionTerminatedEventAttributes)
      return { kind: 'fault', text: 'Someone terminated the workflow.' };
    const failure = (event.workflowTaskFailedEventAttributes ?? event.workflowExecutionFailedEventAttributes)
      ?.failure;
    // Temporal also fails a task, harmlessly, when a message arrives just as the workflow ends.
    if (!failure || failure.serverFailureInfo) return undefined;
    return { kind: 'fault', text: `The workflow's code failed: ${await this.textOf(failure)}` };
  }

  private async textOf(failure: Failure | null | undefined): Promise<string | undefined> {
    if (!failure) return undefined;
    if (failure.timeoutFailureInfo) return 'the worker stopped answering, as it does when it crashes';
    if (failure.activityFailureInfo) return this.textOf(failure.cause);
    return (
      (await this.valueOf<{ message: string }>(failure.encodedAttributes))?.message ?? failure.message ?? ''
    );
  }

  private firstOf<Value>(
    list: temporal.api.common.v1.IPayloads | null | undefined,
  ): Promise<Value | undefined> {
    return this.valueOf(list?.payloads?.[0]);
  }

  private async valueOf<Value>(payload: Payload | null | undefined): Promise<Value | undefined> {
    const [decoded] = payload ? await this.codec.decode([payload]) : [];
    return decoded && defaultPayloadConverter.fromPayload<Value>(decoded);
  }
}

type WithoutTime<Union> = Union extends unknown ? Omit<Union, 'at'> : never;

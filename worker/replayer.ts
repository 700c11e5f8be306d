import type { History } from '@temporalio/common/proto-utils';
import proto from '@temporalio/proto';
import { type ReplayWorkerOptions, Worker } from '@temporalio/worker';
import type { RunHistory } from '../src/inspection/histories.ts';
import { type EncryptionCodec, encrypting } from '../src/temporal/codec.ts';
import { BUNDLE_PATH } from './bundle.ts';

const { EventType } = proto.temporal.api.enums.v1;

export interface Divergence {
  eventId: number;
  eventType: string;
  reason: string;
}

/**
 * Runs today's workflow code against recorded events. No activity runs and nothing is written.
 * The SDK replays on the main thread and without a time limit, so a debugger can stop in workflow code.
 */
export class Replayer {
  private readonly options: ReplayWorkerOptions;

  constructor(codec: EncryptionCodec) {
    this.options = {
      workflowBundle: { codePath: BUNDLE_PATH },
      dataConverter: encrypting(codec),
    };
  }

  async *replay(runs: AsyncIterable<RunHistory> | RunHistory[]): AsyncIterable<[RunHistory, Divergence?]> {
    let current: RunHistory | undefined;
    const remembering = async function* (): AsyncIterable<RunHistory> {
      for await (current of runs) yield current;
    };
    // The SDK takes the next history only after it has reported on the last.
    for await (const { error } of Worker.runReplayHistories(this.options, remembering())) {
      if (current) yield [current, error && (await this.locate(current, error))];
    }
  }

  /** The SDK does not always say where a history diverges, so find the shortest beginning of it that does. */
  private async locate({ workflowId, history }: RunHistory, error: Error): Promise<Divergence> {
    const events = history.events ?? [];
    let [good, bad] = [0, events.length];
    const probes = function* (): Iterable<RunHistory> {
      while (bad - good > 1) yield { workflowId, history: firstEvents(history, (good + bad) >> 1) };
    };
    for await (const probe of Worker.runReplayHistories(this.options, probes())) {
      if (probe.error) [bad, error] = [(good + bad) >> 1, probe.error];
      else good = (good + bad) >> 1;
    }
    const eventType = String(EventType[events[bad - 1]?.eventType ?? 0]).replace('EVENT_TYPE_', '');
    return { eventId: bad, eventType, reason: error.message.replace(/^.*?Details: /s, '') };
  }
}

/** A history that is to be replayed must end in a started workflow task, so one is added where it does not. */
function firstEvents(history: History, count: number): History {
  const events = history.events?.slice(0, count) ?? [];
  const add = (eventType: keyof typeof EventType, attributes: object): void => {
    const event = {
      eventId: events.length + 1,
      eventTime: events.at(-1)?.eventTime,
      eventType,
      ...attributes,
    };
    events.push(proto.temporal.api.history.v1.HistoryEvent.fromObject(event));
  };
  const lastTask = events.findLast(
    (event) => event.workflowTaskScheduledEventAttributes ?? event.workflowTaskStartedEventAttributes,
  );
  if (lastTask === events.at(-1) && lastTask?.workflowTaskStartedEventAttributes) return { events };
  let scheduledEventId = Number(lastTask?.eventId);
  if (!lastTask?.workflowTaskScheduledEventAttributes) {
    add('EVENT_TYPE_WORKFLOW_TASK_SCHEDULED', { workflowTaskScheduledEventAttributes: {} });
    scheduledEventId = events.length;
  }
  add('EVENT_TYPE_WORKFLOW_TASK_STARTED', { workflowTaskStartedEventAttributes: { scheduledEventId } });
  return { events };
}

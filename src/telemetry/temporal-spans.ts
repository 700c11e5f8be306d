import { SpanKind } from '@opentelemetry/api';
import type { WorkflowClientInterceptor } from '@temporalio/client';
import { defaultPayloadConverter, type Headers } from '@temporalio/common';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { TRACE_HEADER } from '../temporal/names.ts';
import { inSpan } from './spans.ts';
import { contextOf, currentTraceparent } from './traceparent.ts';

/** A span for each message to a workflow. workflows/trace-header.ts hands its header on to the activities. */
export const workflowSpans: WorkflowClientInterceptor = {
  startWithDetails: (input, next) =>
    sending(`start ${input.workflowType}`, input.options.workflowId, (headers) =>
      next({ ...input, headers }),
    ),
  startUpdate: (input, next) =>
    sending(`update ${input.updateName}`, input.workflowExecution.workflowId, (headers) =>
      next({ ...input, headers }),
    ),
  startUpdateWithStart: (input, next) =>
    sending(`update ${input.updateName}`, input.workflowStartOptions.workflowId, (headers) =>
      next({ ...input, workflowStartHeaders: headers, updateHeaders: headers }),
    ),
  signal: (input, next) =>
    sending(`signal ${input.signalName}`, input.workflowExecution.workflowId, (headers) =>
      next({ ...input, headers }),
    ),
  signalWithStart: (input, next) =>
    sending(`signal ${input.signalName}`, input.options.workflowId, (headers) => next({ ...input, headers })),
  query: (input, next) =>
    sending(`query ${input.queryType}`, input.workflowExecution.workflowId, () => next(input)),
};

export const activitySpans: ActivityInterceptorsFactory = ({ info }) => ({
  inbound: {
    execute(input, next) {
      const header = input.headers[TRACE_HEADER];
      const parent = contextOf(header && defaultPayloadConverter.fromPayload<string>(header));
      const attributes = {
        'temporal.workflow.id': info.workflowExecution?.workflowId,
        'temporal.workflow.type': info.workflowType,
        'temporal.activity.attempt': info.attempt,
      };
      const options = { kind: SpanKind.CONSUMER, attributes, parent };
      return inSpan(`activity ${info.activityType}`, options, () => next(input));
    },
  },
});

function sending<Result>(
  message: string,
  workflowId: string,
  send: (headers: Headers) => Promise<Result>,
): Promise<Result> {
  const options = { kind: SpanKind.CLIENT, attributes: { 'temporal.workflow.id': workflowId } };
  return inSpan(`workflow ${message}`, options, () =>
    send({ [TRACE_HEADER]: defaultPayloadConverter.toPayload(currentTraceparent()) }),
  );
}

import { type AgentCard, type Message, Role } from '@a2a-js/sdk';
import { isLegacyJsonRpcMethod } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import {
  PushNotificationNotSupportedError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import { type A2ARequestHandler, JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import type { Turn } from './conversation.ts';

interface Request {
  method?: unknown;
  params?: { message?: { parts?: unknown } };
}

/** Answers one JSON-RPC request of A2A 1.0 or 0.3. Every message gets a message back, so there are no tasks. */
export async function exchange(request: unknown, reply: (turn: Turn) => Promise<Turn>): Promise<unknown> {
  const handler: A2ARequestHandler = {
    ...NOTHING_ELSE,
    sendMessage: async ({ message }) => messageOf(await reply(turnOf(message))),
  };
  const { method, params } = (request ?? {}) as Request;
  const isLegacy = isLegacyJsonRpcMethod(method);
  const parts = params?.message?.parts;
  // UCP's examples tag some parts with `type`, where A2A 0.3 has `kind`.
  if (isLegacy && params?.message && Array.isArray(parts)) {
    params.message.parts = parts.map((part?: { type?: unknown }) => ({ kind: part?.type, ...part }));
  }
  const transport = isLegacy
    ? new LegacyJsonRpcTransportHandler(handler)
    : new JsonRpcTransportHandler(handler);
  return transport.handle(request as Record<string, unknown>, new ServerCallContext());
}

function turnOf({ messageId = '', contextId = '', parts = [] }: Partial<Message> = {}): Turn {
  const fields = parts.flatMap(({ content }) =>
    content?.$case === 'data' && typeof content.value === 'object'
      ? Object.entries((content.value ?? {}) as object)
      : [],
  );
  return { messageId, contextId, data: Object.fromEntries(fields) };
}

function messageOf({ messageId, contextId, data }: Turn): Message {
  return {
    messageId,
    contextId,
    taskId: '',
    role: Role.ROLE_AGENT,
    parts: [{ content: { $case: 'data', value: data }, metadata: undefined, filename: '', mediaType: '' }],
    metadata: undefined,
    extensions: [],
    referenceTaskIds: [],
  };
}

function refusing(Refusal: new () => Error): () => never {
  return () => {
    throw new Refusal();
  };
}

const NOTHING_ELSE: Omit<A2ARequestHandler, 'sendMessage'> = {
  // The SDK asks only whether the agent streams.
  getAgentCard: () => Promise.resolve({} as AgentCard),
  getAuthenticatedExtendedAgentCard: refusing(UnsupportedOperationError),
  sendMessageStream: refusing(UnsupportedOperationError),
  resubscribe: refusing(UnsupportedOperationError),
  listTasks: refusing(UnsupportedOperationError),
  getTask: refusing(TaskNotFoundError),
  cancelTask: refusing(TaskNotFoundError),
  createTaskPushNotificationConfig: refusing(PushNotificationNotSupportedError),
  getTaskPushNotificationConfig: refusing(PushNotificationNotSupportedError),
  listTaskPushNotificationConfigs: refusing(PushNotificationNotSupportedError),
  deleteTaskPushNotificationConfig: refusing(PushNotificationNotSupportedError),
};

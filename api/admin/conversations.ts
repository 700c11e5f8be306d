import { listConversations } from '../../src/assistants/conversation-store.ts';
import { sendMessage, streamReply } from '../conversations/turns.ts';
import {
  conversationShape,
  conversationView,
  messageBody,
  transcriptShape,
  transcriptView,
  turnShape,
} from '../conversations/views.ts';
import { type AdminRoute, noInput, page, pageOf, pageQuery, route } from './route.ts';

/** The merchant assistant. A conversation is its operator's alone, and its tools have that operator's scopes. */
export const conversationRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/conversations',
    summary: 'Open a conversation with the merchant assistant. Without a model the answer is 409 no_model.',
    input: noInput,
    output: conversationShape,
    status: 201,
    handle: async ({ conversations }, { operator, idempotencyKey }) =>
      conversationView(
        await conversations.open({ assistant: 'merchant', owner: operator.id }, idempotencyKey),
      ),
  }),
  route({
    method: 'get',
    path: '/conversations',
    summary: 'List your own conversations, newest first.',
    input: pageQuery,
    output: page(conversationShape),
    async handle({ database }, { operator, input: { cursor, limit } }) {
      const found = await listConversations(database.read, operator.id, { after: cursor, limit });
      return pageOf(found.map(conversationView), limit);
    },
  }),
  route({
    method: 'get',
    path: '/conversations/:id',
    summary: 'Read a conversation. A running turn has its reply so far.',
    input: noInput,
    output: transcriptShape,
    async handle({ conversations }, { id, operator }) {
      const conversation = await conversations.find(id, operator.id);
      return transcriptView(conversation, await conversations.turnsOf(conversation));
    },
  }),
  route({
    method: 'post',
    path: '/conversations/:id/messages',
    summary: 'Send a message. The reply is written meanwhile: stream it, or read the conversation again.',
    input: messageBody,
    output: turnShape,
    status: 202,
    handle: async (api, { id, operator, input: { text }, idempotencyKey: key }) =>
      sendMessage(api, await api.conversations.find(id, operator.id), {
        text,
        principal: { assistant: 'merchant', operator },
        key,
      }),
  }),
  route({
    method: 'get',
    path: '/conversations/:id/stream',
    summary:
      'Stream the latest reply from its beginning. `text` adds to it, `replace` starts it again, `tool` names a call, and `end` holds the turn.',
    input: noInput,
    output: 'text/event-stream',
    handle: async (api, { id, operator }) => streamReply(api, await api.conversations.find(id, operator.id)),
  }),
];

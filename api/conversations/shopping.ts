import Router, { type RouterContext } from '@koa/router';
import type { Conversation } from '../../src/assistants/conversation.ts';
import { readJson, validate } from '../../src/http/body.ts';
import { CUSTOMER_TOKEN_HEADER } from '../../src/storefront/identity.ts';
import { noInput } from '../admin/route.ts';
import { authenticateAgent } from '../authentication.ts';
import type { Api } from '../context.ts';
import { idempotencyKeyIn } from '../idempotency-key.ts';
import { sendMessage, streamReply } from './turns.ts';
import { conversationView, messageBody, transcriptView } from './views.ts';

/** The shopping assistant. Who the buyer is gets settled when a conversation opens. */
export function conversationsRouter(api: Api): Router {
  const { conversations, storefront } = api;
  const conversationOf = async (ctx: RouterContext): Promise<Conversation> =>
    conversations.find(ctx.params.id ?? '', (await authenticateAgent(api, ctx)).id);

  return new Router({ prefix: '/conversations' })
    .post('/', async (ctx) => {
      const { id: owner } = await authenticateAgent(api, ctx);
      validate(noInput, await readJson(ctx));
      const customerId = await storefront.customerIn(ctx.get(CUSTOMER_TOKEN_HEADER));
      ctx.body = conversationView(
        await conversations.open({ assistant: 'shopping', owner, customerId }, idempotencyKeyIn(ctx)),
      );
      ctx.status = 201;
    })
    .get('/:id', async (ctx) => {
      const conversation = await conversationOf(ctx);
      ctx.set('Cache-Control', 'no-store');
      ctx.body = transcriptView(conversation, await conversations.turnsOf(conversation));
    })
    .post('/:id/messages', async (ctx) => {
      const conversation = await conversationOf(ctx);
      const { id, owner: caller, customerId } = conversation;
      ctx.body = await sendMessage(api, conversation, {
        ...validate(messageBody, await readJson(ctx)),
        principal: { assistant: 'shopping', session: { id, caller, channel: 'assistant', customerId } },
        key: idempotencyKeyIn(ctx),
      });
      ctx.status = 202;
    })
    .get('/:id/stream', async (ctx) => (await streamReply(api, await conversationOf(ctx))).sendTo(ctx));
}

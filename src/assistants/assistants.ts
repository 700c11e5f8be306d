import type { ToolCall } from '../agents/models/chat.ts';
import type { Tool } from '../agents/tools/tool.ts';
import type { ToolOutcome } from '../agents/tools/toolbox.ts';
import type { Operator } from '../access/operator.ts';
import { merchantContext } from '../merchant/tool.ts';
import { MERCHANT_RULES, merchantToolsOf } from '../merchant/tools.ts';
import type { Services } from '../services.ts';
import type { Handoff, ShopperSession } from '../storefront/backend.ts';
import type { AppEvent } from '../storefront/records.ts';
import { SHOPPING_SCOPE, shoppingTools } from '../storefront/tools.ts';
import { type Call, changesStagedIn, type Principal, type Turn } from './conversation.ts';

const STYLE =
  'Answer briefly, in plain text, in the language that you are addressed in. State only what a tool or the context has told you.';

/** What sets one assistant apart, bound to whom it acts for. */
export interface Assistant {
  instructions: string;
  tools: readonly Pick<Tool, 'name' | 'description' | 'input'>[];
  /** What the model may know before it calls a tool. */
  context(): Promise<object>;
  eventsFor(turnId: string, earlier: Turn[]): Promise<AppEvent[]>;
  answer(
    call: ToolCall,
    callId: string,
  ): Promise<{ outcome: ToolOutcome } & Pick<Call, 'handoffs' | 'changeId'>>;
}

export function assistantFor(services: Services, principal: Principal): Assistant {
  return principal.assistant === 'shopping'
    ? shoppingAssistant(services, principal.session)
    : merchantAssistant(services, principal.operator);
}

function shoppingAssistant(services: Services, session: ShopperSession): Assistant {
  const { storefront, toolbox } = services;
  return {
    instructions: `You help a buyer in one shop. Search, let the buyer choose a variant, fill the cart, and call checkout when they want to pay. Only the variants listed exist: if one is missing or sold out, say so and offer the nearest. Change the cart only as the buyer asks. Amounts are in major units. Never ask for a card, a password or an address, and never write a link to pay: the buyer is shown one. An order exists only once an event says so. ${STYLE}`,
    tools: shoppingTools,
    async context() {
      const isSignedIn = session.customerId !== undefined;
      const account = isSignedIn ? await storefront.backend.getAccountContext?.(session) : undefined;
      return { buyer: isSignedIn ? 'signed in' : 'guest', account };
    },
    eventsFor: (turnId) => storefront.takeEvents(session, turnId),
    async answer(call, callId) {
      let handoffs: Handoff[] | undefined;
      const handOff = (links: Handoff[]): void => void (handoffs = links);
      const context = { services, caller: session.id, scopes: [SHOPPING_SCOPE], session, callId, handOff };
      return { outcome: await toolbox.answer(shoppingTools, call, context), handoffs };
    },
  };
}

function merchantAssistant(services: Services, operator: Operator): Assistant {
  const { backend } = services.merchant;
  const context = merchantContext(services, operator);
  const tools = merchantToolsOf(backend);
  return {
    instructions: `You help an operator to run one shop. Look a listing up before you change it, and stage only what the operator asks for. Prices and restocks take variants: "all sizes" is one item for each. If a guardrail refuses a change, say so, and do not split it to get round the limit. ${MERCHANT_RULES} ${STYLE}`,
    tools: tools.filter(({ scope }) => context.scopes.includes(scope)),
    context: async () => (await backend.getMerchantContext?.(context.session)) ?? {},

    async eventsFor(_turnId, earlier) {
      const told = new Set(earlier.flatMap(({ events }) => events.map(({ id }) => id)));
      const open = earlier.flatMap(changesStagedIn).filter((id) => !told.has(id));
      const changes = await Promise.all(open.map((id) => backend.getChange(context.session, id)));
      return changes.flatMap((change) =>
        change && change.status !== 'staged'
          ? {
              id: change.id,
              type: `change_${change.status}`,
              text: `The change ${change.id} has been ${change.status}.`,
            }
          : [],
      );
    },

    async answer(call, callId) {
      const outcome = await services.toolbox.answer(tools, call, { ...context, callId });
      const hasStaged = outcome.kind === 'ok' && call.name.startsWith('stage_');
      return {
        outcome,
        changeId: hasStaged ? (outcome.output as { change: { id: string } }).change.id : undefined,
      };
    },
  };
}

import type { Operator } from '../access/operator.ts';
import type { ChatMessage } from '../agents/models/chat.ts';
import { ERASED } from '../personal-data/subject.ts';
import type { Handoff, ShopperSession } from '../storefront/backend.ts';
import type { AppEvent } from '../storefront/records.ts';

/** Each is also a task, for the model router, and an agent's name in traces. */
export const ASSISTANT_NAMES = ['shopping', 'merchant'] as const;
export type AssistantName = (typeof ASSISTANT_NAMES)[number];

export interface Conversation {
  id: string;
  assistant: AssistantName;
  /** The agent or operator that opened it. To anyone else it does not exist. */
  owner: string;
  /** From the shop's signed token, when it was opened. */
  customerId?: string;
  createdAt: number;
  expiresAt: number;
}

/** Whom a turn's tools act for. It holds no credential, and no model sees it. */
export type Principal =
  { assistant: 'shopping'; session: ShopperSession } | { assistant: 'merchant'; operator: Operator };

/** One message, and the reply to it. Its id is that of the run that answers it. */
export interface Turn {
  id: string;
  conversationId: string;
  position: number;
  status: 'running' | 'done' | 'failed';
  principal: Principal;
  message: string;
  /** All that the assistant has said in this turn so far. */
  reply: string;
  error?: string;
  /** What happened elsewhere since the turn before. */
  events: AppEvent[];
  /** By call id, so that a call that a crash repeats is listed once. */
  calls: Record<string, Call>;
  /** What the model said and was told after the message, for later turns to read. */
  transcript: ChatMessage[];
  createdAt: number;
}

export interface Call {
  tool: string;
  error?: string;
  /** For the buyer's eyes alone: they are in no transcript. */
  handoffs?: Handoff[];
  /** The change that it staged. */
  changeId?: string;
}

export function isAssistant(name: string): name is AssistantName {
  return ASSISTANT_NAMES.some((each) => each === name);
}

export function changesStagedIn({ calls }: Turn): string[] {
  return Object.values(calls).flatMap(({ changeId }) => changeId ?? []);
}

/** A guest who typed an address may have typed more beside it. An operator's turn is the shop's own. */
export function withoutBuyersWords(turn: Turn): Turn {
  if (turn.principal.assistant === 'merchant') return turn;
  return { ...turn, message: ERASED, reply: '', transcript: [], calls: {}, events: [] };
}

import { z } from 'zod';
import { changesStagedIn, type Conversation, type Turn } from '../../src/assistants/conversation.ts';
import { eventSchema } from '../../src/storefront/records.ts';
import { time, timeOf } from '../admin/route.ts';

export const messageBody = z.strictObject({ text: z.string().trim().min(1).max(4000) });

export const turnShape = z.object({
  id: z.string().describe("Also the id of the turn's run"),
  status: z.enum(['running', 'done', 'failed']),
  message: z.string(),
  reply: z.string().describe('Plain text that a model wrote. Show it as text'),
  error: z.string().optional(),
  events: z.array(eventSchema).describe('What had happened elsewhere since the turn before'),
  tools: z.array(z.object({ name: z.string(), error: z.string().optional() })),
  handoffs: z
    .array(z.object({ url: z.string(), seller: z.string().optional() }))
    .describe('Where a buyer pays'),
  change_ids: z.array(z.string()).describe('The changes that it staged'),
  created_at: time,
});

export const conversationShape = z.object({ id: z.string(), created_at: time, expires_at: time });
export const transcriptShape = conversationShape.extend({ turns: z.array(turnShape) });

export type TurnView = z.output<typeof turnShape>;

export function turnView(turn: Turn): TurnView {
  const { id, status, message, reply, error, events } = turn;
  const calls = Object.values(turn.calls);
  return {
    id,
    status,
    message,
    reply,
    error,
    events,
    tools: calls.map(({ tool, error }) => ({ name: tool, error })),
    handoffs: calls.findLast(({ handoffs }) => handoffs)?.handoffs ?? [],
    change_ids: changesStagedIn(turn),
    created_at: timeOf(turn.createdAt),
  };
}

export function conversationView({
  id,
  createdAt,
  expiresAt,
}: Conversation): z.output<typeof conversationShape> {
  return { id, created_at: timeOf(createdAt), expires_at: timeOf(expiresAt) };
}

export function transcriptView(conversation: Conversation, turns: Turn[]): z.output<typeof transcriptShape> {
  return { ...conversationView(conversation), turns: turns.map(turnView) };
}

import { fence, FENCE_RULE } from '../agents/fence.ts';
import type { ChatMessage } from '../agents/models/chat.ts';
import type { Turn } from './conversation.ts';

/** In characters. Older turns are left out, and first their tool calls. */
const MAX_HISTORY_LENGTH = 48_000;

/** The messages up to and including the last turn's own. */
export function promptOf(instructions: string, context: unknown, earlier: Turn[], turn: Turn): ChatMessage[] {
  const history: ChatMessage[] = [];
  let room = MAX_HISTORY_LENGTH;
  for (const past of earlier.toReversed()) {
    const said: ChatMessage = { role: 'assistant', text: past.reply || '(This message got no answer.)' };
    const ending = past.status === 'done' ? [] : [{ ...said, text: '(This answer was cut short.)' }];
    const forms = [[...past.transcript, ...ending], [said]].map((rest) => [messageOf(past), ...rest]);
    const form = forms.find((messages) => JSON.stringify(messages).length <= room);
    if (!form) break;
    room -= JSON.stringify(form).length;
    history.unshift(...form);
  }
  return [{ role: 'system', text: `${instructions}\n\n${FENCE_RULE}` }, ...history, messageOf(turn, context)];
}

function messageOf({ message, events }: Turn, context?: unknown): ChatMessage {
  const parts = [
    context !== undefined && `Context: ${fence(context)}`,
    events.length > 0 && `Events: ${fence(events)}`,
    // Only the shop writes a fence, so that nobody can type an event.
    message.replace(/<(?=\s*\/?\s*data\b)/gi, '\\u003c'),
  ];
  return { role: 'user', text: parts.filter(Boolean).join('\n\n') };
}

/** What the assistant has said in these messages, as one text. */
export function spokenIn(messages: ChatMessage[]): string {
  return messages.flatMap(({ role, text }) => (role === 'assistant' && text.trim() ? text : [])).join('\n\n');
}

import type { Conversation, Turn } from '../../src/assistants/conversation.ts';
import type { Said } from '../../src/assistants/conversations.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Api } from '../context.ts';
import { EventStream, type StreamEvent } from '../event-stream.ts';
import { unavailable } from '../temporal-errors.ts';
import { turnView, type TurnView } from './views.ts';

/** Answers once the message is stored and its run has started, so that the reply survives a restart. */
export async function sendMessage(
  { conversations }: Api,
  conversation: Conversation,
  said: Said,
): Promise<TurnView> {
  const turn = await conversations.add(conversation, said);
  await conversations.answer(turn).catch(rethrowUnavailable);
  return turnView(turn);
}

/** The latest turn, from its beginning. A client that is cut off asks again. */
export async function streamReply({ conversations }: Api, conversation: Conversation): Promise<EventStream> {
  const [turn] = await conversations.turnsOf(conversation, 1);
  if (!turn) throw new HttpError(409, 'no_message', 'There is no reply to stream. Send a message first.');
  // The process that stored the message may have died before it started the run.
  if (!turn.reply) await conversations.answer(turn).catch(rethrowUnavailable);
  return new EventStream(eventsOf(conversations.watch(turn)));
}

async function* eventsOf(states: AsyncIterable<Turn>): AsyncGenerator<StreamEvent | undefined> {
  let sent: Pick<TurnView, 'reply' | 'tools'> = { reply: '', tools: [] };
  for await (const state of states) {
    const turn = turnView(state);
    const { reply, tools } = turn;
    // A model call that failed midway is made again, and may say something else.
    if (!reply.startsWith(sent.reply)) yield { event: 'replace', data: { text: reply } };
    else if (reply !== sent.reply) yield { event: 'text', data: { text: reply.slice(sent.reply.length) } };
    for (const tool of tools.slice(sent.tools.length)) yield { event: 'tool', data: tool };
    yield turn.status === 'running' ? undefined : { event: 'end', data: turn };
    sent = turn;
  }
}

function rethrowUnavailable(error: unknown): never {
  throw unavailable(error);
}

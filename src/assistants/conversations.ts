import { setTimeout as sleep } from 'node:timers/promises';
import { requestFor } from '../agents/runs/run-here.ts';
import type { Sql } from '../db/database.ts';
import { HttpError } from '../http/http-error.ts';
import { deriveId, randomId } from '../secrets/tokens.ts';
import type { Services } from '../services.ts';
import {
  changeTurn,
  countRunningTurns,
  findConversation,
  findTurn,
  insertConversation,
  insertTurn,
  listTurns,
} from './conversation-store.ts';
import type { AssistantName, Conversation, Principal, Turn } from './conversation.ts';

export const MAX_TURNS = 200;
/** Bounds what one key can make the shop spend on a model at once. */
const MAX_RUNNING_TURNS = 20;
const MERCHANT_KEEPS_MS = 30 * 86_400_000;
/** After its budget of time and this much more, a turn's run is taken to be lost. */
const GRACE_MS = 60_000;
const POLL_MS = 100;

export interface Said {
  text: string;
  principal: Principal;
  /** The same key gives the same turn. */
  key?: string;
}

/** Conversations with the two assistants. Each turn is a run of the agents' loop, and so a workflow. */
export class Conversations {
  constructor(private readonly services: Services) {}

  async open(
    opening: Pick<Conversation, 'assistant' | 'owner' | 'customerId'>,
    key?: string,
  ): Promise<Conversation> {
    const { database, shop, secret } = this.services;
    const { assistant, owner, customerId = '' } = opening;
    this.requireModel(assistant);
    const id = key ? deriveId(secret, 'cnv', owner, customerId, key) : randomId('cnv');
    const createdAt = Date.now();
    const keepsMs = assistant === 'shopping' ? shop.storefront.sessionExpiresAfter : MERCHANT_KEEPS_MS;
    await database.transaction((sql) =>
      insertConversation(sql, { ...opening, id, createdAt, expiresAt: createdAt + keepsMs }),
    );
    return this.find(id, owner);
  }

  async find(id: string, owner: string): Promise<Conversation> {
    const conversation = await findConversation(this.services.database.read, id, owner);
    if (!conversation)
      throw new HttpError(404, 'not_found', 'There is no such conversation, or it has expired.');
    return conversation;
  }

  async turnsOf({ id }: Conversation, limit = MAX_TURNS): Promise<Turn[]> {
    return Promise.all(
      (await listTurns(this.services.database.read, id, limit)).map((turn) => this.settled(turn)),
    );
  }

  /** Stores the message. Follow it with `answer`. */
  async add(conversation: Conversation, { text, principal, key }: Said): Promise<Turn> {
    const { database, secret } = this.services;
    this.requireModel(conversation.assistant);
    await this.turnsOf(conversation, 1);
    const id = key ? deriveId(secret, 'run', conversation.id, key) : randomId('run');
    return database.transaction(async (sql) => {
      const earlier = await findTurn(sql, id);
      if (earlier?.message === text) return earlier;
      if (earlier)
        throw new HttpError(
          409,
          'idempotency_conflict',
          'This Idempotency-Key was used for another message.',
        );
      const turn: Turn = {
        id,
        conversationId: conversation.id,
        position: await this.nextPosition(sql, conversation),
        status: 'running',
        principal,
        message: text,
        reply: '',
        events: [],
        calls: {},
        transcript: [],
        createdAt: Date.now(),
      };
      await insertTurn(sql, conversation, turn);
      return turn;
    });
  }

  /** Starts a turn's run, once however often it is called. */
  async answer({ id, status, principal, conversationId }: Turn): Promise<void> {
    // A start that Temporal refuses as a duplicate can leave its input behind, where no erasure finds it.
    if (status !== 'running' || (await this.services.runs.hasStarted(id))) return;
    const options = { id, subject: conversationId, usesModel: true };
    // An erasure finds the run's history by this.
    const input = principal.assistant === 'shopping' ? { customerId: principal.session.customerId } : {};
    await this.services.runs.start(requestFor(this.services, principal.assistant, input, options));
  }

  /** The turn as it is now, again and again, until it has ended. */
  async *watch({ id }: Turn): AsyncGenerator<Turn> {
    for (; ; await sleep(POLL_MS)) {
      const found = await findTurn(this.services.database.read, id);
      if (!found) return;
      const turn = await this.settled(found);
      yield turn;
      if (turn.status !== 'running') return;
    }
  }

  private async nextPosition(sql: Sql, { id, owner }: Conversation): Promise<number> {
    const [last] = await listTurns(sql, id, 1);
    if (last?.status === 'running')
      throw new HttpError(409, 'turn_in_progress', 'The assistant is still answering the last message.', {
        retryAfterSeconds: 1,
      });
    if (last?.position === MAX_TURNS)
      throw new HttpError(
        409,
        'conversation_full',
        `A conversation takes ${MAX_TURNS} messages. Open another.`,
      );
    if ((await countRunningTurns(sql, owner, this.lostBefore)) >= MAX_RUNNING_TURNS)
      throw new HttpError(
        429,
        'too_many_turns',
        `This key has ${MAX_RUNNING_TURNS} messages being answered.`,
        { retryAfterSeconds: 1 },
      );
    return (last?.position ?? 0) + 1;
  }

  /** A run that never started, or was terminated, must not block its conversation for good. */
  private async settled(turn: Turn): Promise<Turn> {
    if (turn.status !== 'running' || turn.createdAt > this.lostBefore) return turn;
    const { database } = this.services;
    const ending = { status: 'failed', error: 'The assistant did not answer in time.' } as const;
    await database.transaction((sql) => changeTurn(sql, turn.id, () => ending));
    return (await findTurn(database.read, turn.id)) ?? { ...turn, ...ending };
  }

  private get lostBefore(): number {
    return Date.now() - this.services.shop.agents.budget.seconds * 1000 - GRACE_MS;
  }

  private requireModel(assistant: AssistantName): void {
    if (this.services.models.modelFor(assistant)) return;
    const tools = assistant === 'shopping' ? '/mcp' : '/mcp/merchant';
    throw new HttpError(
      409,
      'no_model',
      `The ${assistant} assistant needs a model, and the shop has none for it. Add one under agents.models in shop.yaml. The tools at ${tools} work without one.`,
    );
  }
}

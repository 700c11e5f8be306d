import { createInterface } from 'node:readline';
import type { TurnView } from '../../api/conversations/views.ts';
import type { AssistantName } from '../assistants/conversation.ts';
import { JsonClient } from '../client/http.ts';
import { readDevInfo } from '../dev/data-folder.ts';
import { messageOf, UserError } from '../errors.ts';
import type { StagedChange } from '../merchant/records.ts';
import { CUSTOMER_TOKEN_HEADER } from '../storefront/identity.ts';
import { adminClient, type AdminFlags, callsTo, shopUrl } from './admin-client.ts';

export interface ChatFlags extends AdminFlags {
  conversation?: string;
}

export async function runChat(assistant: AssistantName, flags: ChatFlags): Promise<void> {
  const chat = new Chat(await (assistant === 'merchant' ? adminClient(flags) : buyerClient(flags)));
  const id = await chat.open(flags.conversation);
  console.error(`Conversation ${id} with the ${assistant} assistant. Ctrl-D ends it.`);

  const lines = createInterface(process.stdin, process.stdin.isTTY ? process.stdout : undefined);
  lines.on('SIGINT', () => process.exit(130));
  lines.prompt();
  for await (const line of lines) {
    // A decision goes from the operator's keyboard to the admin API, and past the model.
    const [, verb, changeId = ''] = /^\s*\/(approve|reject)\b(.*)$/.exec(line) ?? [];
    try {
      if (verb && assistant === 'merchant') await chat.decide(verb, changeId.trim());
      else if (line.trim()) await chat.say(id, line);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      console.error(printable(error.message));
      process.exitCode = 1;
    }
    if (process.stdin.isTTY && !process.stdin.readableEnded) lines.prompt();
  }
}

async function buyerClient(flags: ChatFlags): Promise<JsonClient> {
  const { EVERTILL_AGENT_KEY: given, EVERTILL_CUSTOMER_TOKEN: token, EVERTILL_SECRET: secret } = process.env;
  if (!given && secret) throw new UserError("Set EVERTILL_AGENT_KEY to an agent's key.");
  const key = given || (await readDevInfo(flags.data)).agentKey;
  return new JsonClient(await shopUrl(flags), key, { [CUSTOMER_TOKEN_HEADER]: token });
}

class Chat {
  private readonly call: ReturnType<typeof callsTo>;

  constructor(private readonly client: JsonClient) {
    this.call = callsTo(client);
  }

  async open(earlierId?: string): Promise<string> {
    if (!earlierId) return (await this.call<{ id: string }>('POST', '/conversations', {})).id;
    const path = `/conversations/${encodeURIComponent(earlierId)}`;
    for (const turn of (await this.call<{ turns: TurnView[] }>('GET', path)).turns) {
      print(`> ${turn.message}\n${turn.status === 'running' ? '' : turn.reply}`);
      await this.conclude(turn.status === 'running' ? await this.follow(earlierId) : turn);
    }
    return earlierId;
  }

  async say(id: string, text: string): Promise<void> {
    await this.call('POST', `/conversations/${id}/messages`, { text });
    const turn = await this.follow(id);
    await this.conclude(turn);
    if (turn.status === 'failed') process.exitCode = 1;
  }

  async decide(verb: string, changeId: string): Promise<void> {
    if (!changeId) throw new UserError(`Name the change: /${verb} chg_…`);
    const path = `/changes/${encodeURIComponent(changeId)}/${verb}`;
    const { id, status } = await this.call<StagedChange>('POST', path, {});
    print(`${id} is ${status}.\n`);
  }

  private async follow(id: string): Promise<TurnView> {
    let cause = 'the stream ended';
    try {
      for await (const { event, data } of this.client.events(`/conversations/${id}/stream`)) {
        if (event === 'end') return data as TurnView;
        if (event === 'text') print((data as { text: string }).text);
        if (event === 'replace') print(`\n(again)\n${(data as { text: string }).text}`);
      }
    } catch (error) {
      cause = messageOf(error);
    }
    throw new UserError(`\nThe reply was cut off (${cause}). Pass --conversation ${id} to read it.`);
  }

  /** Links and changes come from the shop's records, and not from what the model says of them. */
  private async conclude({ error, handoffs, change_ids }: TurnView): Promise<void> {
    print(error ? `\n${error}\n` : '\n');
    for (const { url, seller } of handoffs)
      print(`Pay ${seller ? `${JSON.stringify(seller)} ` : ''}at ${url}\n`);
    for (const id of change_ids)
      print(describe(await this.call<StagedChange>('GET', `/changes/${encodeURIComponent(id)}`)));
  }
}

function describe({ id, kind, status, items, starts_at: from, ends_at: until }: StagedChange): string {
  const lines = [
    `${id}: ${kind}, ${status}${from ? `, from ${from}` : ''}${until ? `, until ${until}` : ''}`,
    ...items.map(({ target, field, before, after, note = '' }) =>
      `  ${target}  ${field}  ${JSON.stringify(before)} → ${JSON.stringify(after)}  ${note}`.trimEnd(),
    ),
    ...(status === 'staged' ? [`Decide with /approve ${id} or /reject ${id}`] : []),
  ];
  return `${lines.join('\n')}\n`;
}

function print(text: string): void {
  process.stdout.write(printable(text));
}

/** A model or a catalog can write a terminal's control codes. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, '');
}

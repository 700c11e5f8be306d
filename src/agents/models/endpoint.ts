import type OpenAI from 'openai';
import { z } from 'zod';
import type { ModelSettings } from '../settings.ts';
import type { ChatMessage, ChatReply, ChatRequest, Embedded, Usage } from './chat.ts';

const MAX_REPLY_LENGTH = 100_000;
const CHARACTERS_PER_TOKEN = 4;

const tokens = z.int().min(0).optional();
const usageSchema = z.object({ prompt_tokens: tokens, completion_tokens: tokens }).nullish();
const written = z.string().max(MAX_REPLY_LENGTH);
const toolCallSchema = z.object({ id: written, function: z.object({ name: written, arguments: written }) });
const choiceSchema = z.object({
  message: z.object({ content: written.nullish(), tool_calls: z.array(toolCallSchema).max(32).nullish() }),
});
const completionSchema = z.object({ choices: z.tuple([choiceSchema]), usage: usageSchema });
const embeddingsSchema = z.object({
  data: z.array(z.object({ index: z.int(), embedding: z.array(z.number()).min(1) })),
  usage: usageSchema,
});

/** One model behind an OpenAI-compatible API. Each call is tried once, and throws when it fails. */
export class Endpoint {
  private client?: Promise<OpenAI>;

  constructor(
    readonly settings: ModelSettings,
    private readonly key: string | undefined,
  ) {}

  async chat(request: ChatRequest, signal: AbortSignal): Promise<Omit<ChatReply, 'failures'>> {
    const { messages, tools = [], answerSchema, onText } = request;
    const { name: model, parameters } = this.settings;
    const body = {
      ...parameters,
      model,
      messages: messages.map(wireMessage),
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, inputSchema }) => ({
          type: 'function' as const,
          function: { name, description, parameters: inputSchema },
        })),
      }),
      ...(answerSchema && {
        response_format: {
          type: 'json_schema' as const,
          json_schema: { name: 'answer', schema: answerSchema },
        },
      }),
    };
    const { completions } = (await this.connect()).chat;
    const completion = onText
      ? completions
          .stream({ ...body, stream_options: { include_usage: true } }, { signal })
          .on('content', (text) => onText(text))
          .finalChatCompletion()
      : completions.create(body, { signal });

    const { choices, usage } = completionSchema.parse(await completion);
    const [{ message }] = choices;
    return {
      kind: 'replied',
      model,
      text: message.content ?? '',
      toolCalls: (message.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function })),
      usage: this.meter(
        usage?.prompt_tokens ?? estimate(body),
        usage?.completion_tokens ?? estimate(message),
      ),
    };
  }

  async embed(input: string[], signal: AbortSignal): Promise<Omit<Embedded, 'failures'>> {
    const { name: model, parameters } = this.settings;
    // The client would ask for base64, and misread the floats of a server that ignores that.
    const body = { ...parameters, model, input, encoding_format: 'float' as const };
    const { embeddings } = await this.connect();
    const { data, usage } = embeddingsSchema
      .refine((answer) => answer.data.length === input.length)
      .parse(await embeddings.create(body, { signal }));
    const vectors = data
      .sort((a, b) => a.index - b.index)
      .map(({ embedding }) => Float32Array.from(embedding));
    return {
      kind: 'embedded',
      model,
      vectors,
      usage: this.meter(usage?.prompt_tokens ?? estimate(input), 0),
    };
  }

  private meter(inputTokens: number, outputTokens: number): Usage {
    const { inputPrice, outputPrice } = this.settings;
    const costMicros = Math.ceil(inputTokens * inputPrice + outputTokens * outputPrice);
    return { inputTokens, outputTokens, costMicros };
  }

  /** Every credential is given, so that the client sends none of its OPENAI_* variables to another server. */
  private connect(): Promise<OpenAI> {
    return (this.client ??= import('openai').then(
      ({ OpenAI }) =>
        new OpenAI({
          baseURL: this.settings.url,
          apiKey: this.key ?? 'none',
          adminAPIKey: null,
          organization: null,
          project: null,
          maxRetries: 0,
          logLevel: 'off',
        }),
    ));
  }
}

/** For a server that reports no usage, so that a cost budget still binds. */
function estimate(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}

function wireMessage(message: ChatMessage): OpenAI.ChatCompletionMessageParam {
  const { role, text: content } = message;
  if (role === 'tool') return { role, content, tool_call_id: message.callId };
  if (role !== 'assistant' || !message.toolCalls?.length) return { role, content };
  const calls = message.toolCalls.map(({ id, ...call }) => ({
    id,
    type: 'function' as const,
    function: call,
  }));
  return { role, content: content || null, tool_calls: calls };
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON as the model wrote it, which may be broken. */
  arguments: string;
}

export type ChatMessage =
  | { role: 'system' | 'user'; text: string }
  | { role: 'assistant'; text: string; toolCalls?: ToolCall[] }
  | { role: 'tool'; text: string; callId: string };

export type JsonSchema = Record<string, unknown>;

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonSchema;
}

export interface ChatRequest {
  /** Chooses the model. An agent's task is its name. */
  task: string;
  messages: ChatMessage[];
  tools?: ToolSpec[];
  /** Asks for JSON of this shape. The answer still has to be checked. */
  answerSchema?: JsonSchema;
  /** Streams the reply. Once some of it has come, no other model takes over. */
  onText?: (text: string) => void;
  signal?: AbortSignal;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Millionths of a US dollar. */
  costMicros: number;
}

export interface Metered {
  model: string;
  usage: Usage;
  /** Why each model before this one was passed over. */
  failures: string[];
}

export interface ChatReply extends Metered {
  kind: 'replied';
  text: string;
  toolCalls: ToolCall[];
}

export interface Embedded extends Metered {
  kind: 'embedded';
  /** In the order of the texts. */
  vectors: Float32Array[];
}

export interface ModelFailure {
  kind: 'failed';
  /** Never a server's own words, which can quote the prompt or the key. */
  reason: string;
  isRetryable: boolean;
  retryAfterMs?: number;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costMicros: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costMicros: a.costMicros + b.costMicros,
  };
}

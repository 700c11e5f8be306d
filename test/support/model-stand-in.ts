import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from './shop.ts';

/** What the stand-in does with one request. With none of these it answers an empty text. */
export interface Move {
  text?: string;
  /** Sent as the text, in JSON. */
  json?: unknown;
  /** Arguments that are a string are sent as they are. */
  calls?: { name: string; arguments: unknown }[];
  /** An error, in OpenAI's shape. */
  status?: number;
  headers?: Record<string, string>;
  /** A 200 with this body in place of a completion. */
  body?: string;
  delayMs?: number;
  hang?: 'before_headers' | 'midway';
}

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
  /** The first message. */
  system: string;
  /** The value inside the fence of the facts, if there is one. */
  facts: Json;
}

export const TOKENS_PER_CALL = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };

/**
 * OpenAI's chat completions (plain and streamed) and embeddings on loopback, after its API reference.
 * It plays `script` in order, and then asks `answer`.
 */
export async function startModel() {
  const server = createServer(async (incoming, response) => {
    const body: Json = await json(incoming).catch(() => undefined);
    if (!body) return;
    const facts = /^Facts: <data>(.*)<\/data>$/m.exec(body.messages?.[1]?.content ?? '')?.[1];
    const request = {
      path: incoming.url ?? '',
      headers: incoming.headers,
      body,
      system: body.messages?.[0]?.content ?? '',
      facts: facts && JSON.parse(facts),
    };
    const id = `chatcmpl-${model.requests.push(request)}`;
    const fault = faultIn(request);
    if (fault) return sendError(response, { status: 400 }, fault);

    const move = model.script.shift() ?? (await model.answer(request));
    await sleep(move.delayMs ?? 0, undefined, { ref: false });
    if (move.hang === 'before_headers') return;
    if (move.status) return sendError(response, move, 'The stand-in was told to fail.');
    if (body.stream) return stream(response, id, body, move);
    response.writeHead(200, { 'Content-Type': 'application/json' });
    if (move.hang) return void response.write('{');
    const answer =
      request.path === '/v1/embeddings' ? embeddings(body, model.vectorOf) : completion(id, body, move);
    response.end(move.body ?? JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const model = {
    url,
    /** An entry for `agents.models` in shop.yaml. A call costs 0.0014 USD. */
    settings: { name: 'stand-in', url, inputPrice: 10, outputPrice: 20 },
    requests: [] as ModelRequest[],
    script: [] as Move[],
    answer: (() => ({})) as (request: ModelRequest) => Move | Promise<Move>,
    vectorOf: (text: string) =>
      [...'abcdefghijklmnopqrstuvwxyz'].map((letter) => text.split(letter).length - 1),
    reset(...script: Move[]) {
      Object.assign(model, { requests: [], script, answer: () => ({}) });
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return model;
}

export type ModelStandIn = Awaited<ReturnType<typeof startModel>>;

/** The rules of the API that a client most easily breaks. */
function faultIn({ path, body }: ModelRequest) {
  if (typeof body.model !== 'string') return 'model is required';
  if (path === '/v1/embeddings')
    return body.input?.length > 0 && body.input.length <= 2048 && !body.input.includes('') ? '' : 'bad input';
  if (path !== '/v1/chat/completions') return 'unknown path';
  if (body.tools?.length === 0) return 'tools is empty';
  if (body.tools?.some((tool: Json) => !/^[\w-]{1,64}$/.test(tool.function.name))) return 'bad tool name';
  if (body.stream_options && !body.stream) return 'stream_options needs stream';
  const unanswered = new Set<string>();
  for (const { role, tool_calls = [], tool_call_id } of body.messages) {
    if (role === 'tool' ? !unanswered.delete(tool_call_id) : unanswered.size > 0)
      return 'tool messages out of order';
    for (const call of tool_calls) unanswered.add(call.id);
  }
  return unanswered.size > 0 ? 'a tool call has no answer' : '';
}

function sendError(response: ServerResponse, { status = 500, headers }: Move, message: string) {
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  response.writeHead(status, { 'Content-Type': 'application/json', ...headers });
  response.end(JSON.stringify({ error: { message, type, param: null, code: null } }));
}

function choiceOf(id: string, move: Move) {
  const calls = move.calls?.map(({ name, arguments: given }, index) => ({
    id: `call_${id}_${index}`,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }));
  const content = move.text ?? JSON.stringify(move.json) ?? (calls ? null : '');
  const message = { role: 'assistant', content, refusal: null, tool_calls: calls };
  return { index: 0, message, logprobs: null, finish_reason: calls ? 'tool_calls' : 'stop' };
}

function completion(id: string, { model }: Json, move: Move) {
  return {
    id,
    object: 'chat.completion',
    created: 0,
    model,
    choices: [choiceOf(id, move)],
    usage: TOKENS_PER_CALL,
  };
}

function stream(response: ServerResponse, id: string, { model, stream_options }: Json, move: Move) {
  const { message, finish_reason } = choiceOf(id, move);
  const send = (fields: object) =>
    response.write(
      `data: ${JSON.stringify({ id, object: 'chat.completion.chunk', created: 0, model, ...fields })}\n\n`,
    );
  const sendDelta = (delta: object, reason: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason: reason }] });
  const pieces = (text: string | null) => text?.match(/.{1,8}/gsu) ?? [];

  response.writeHead(200, { 'Content-Type': 'text/event-stream' });
  sendDelta({ role: 'assistant', content: '' });
  for (const content of pieces(message.content)) sendDelta({ content });
  if (move.hang) return;
  message.tool_calls?.forEach((call, index) => {
    sendDelta({ tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: '' } }] });
    for (const piece of pieces(call.function.arguments))
      sendDelta({ tool_calls: [{ index, function: { arguments: piece } }] });
  });
  sendDelta({}, finish_reason);
  if (stream_options?.include_usage) send({ choices: [], usage: TOKENS_PER_CALL });
  response.end('data: [DONE]\n\n');
}

function embeddings({ model, input, encoding_format }: Json, vectorOf: (text: string) => number[]) {
  const encoded = (vector: number[]) =>
    encoding_format === 'base64' ? Buffer.from(Float32Array.from(vector).buffer).toString('base64') : vector;
  const data = [input]
    .flat()
    .map((text, index) => ({ object: 'embedding', index, embedding: encoded(vectorOf(text)) }));
  return { object: 'list', model, data, usage: { prompt_tokens: data.length, total_tokens: data.length } };
}

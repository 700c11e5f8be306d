import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import type { Context } from 'koa';
import { readJson } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { asHttpError, setErrorStatus } from '../errors.ts';
import { RPC, RpcError } from '../json-rpc.ts';
import type { McpResources, McpServer } from './sdk.ts';

/** A tool as `tools/list` shows it. `call` gets its arguments unchecked, and the request's `_meta`. */
export interface McpTool<Caller> extends Tool {
  call: (args: Record<string, unknown>, caller: Caller, meta?: object) => Promise<CallToolResult>;
}

export interface McpEndpoint<Caller> {
  name: string;
  instructions?: string;
  /** The shop's public URL. A request from a web page on any other origin is refused, as MCP demands. */
  publicUrl: string;
  /** Runs before every message, `initialize` included. Throw an `HttpError` to refuse it. */
  admit(ctx: Context): Caller | Promise<Caller>;
  tools: McpTool<Caller>[];
  resources?: McpResources;
  /** Writes a thrown `HttpError` in a protocol's own form. An `RpcError` is sent as it is. */
  errorOf?(error: HttpError): RpcError;
  /** Adds what the tools do not cover. Wrap each handler's work in `guarded`. */
  extend?(server: McpServer, caller: Caller, guarded: Guard): void;
}

export type Guard = <Result>(work: () => Promise<Result>) => Promise<Result>;

let sdk: Promise<typeof import('./sdk.ts')> | undefined;

/** A tool's answer, as structured content and, for older clients, as text. */
export function jsonResult(content: object): CallToolResult {
  return {
    structuredContent: content,
    content: [{ type: 'text', text: JSON.stringify(content) }],
  };
}

/** Stateless Streamable HTTP: one message in, one JSON answer out. Mount it with `router.all`. */
export function mcpEndpoint<Caller>(endpoint: McpEndpoint<Caller>): (ctx: Context) => Promise<void> {
  const { origin } = new URL(endpoint.publicUrl);
  const listing = endpoint.tools.map(({ call, ...tool }) => tool);
  const tools = new Map(endpoint.tools.map((tool) => [tool.name, tool]));

  function failure(ctx: Context, thrown: unknown): RpcError {
    const cause = thrown instanceof RpcError ? undefined : asHttpError(thrown);
    const error = cause ? (endpoint.errorOf?.(cause) ?? RpcError.from(cause)) : (thrown as RpcError);
    if (error.http) setErrorStatus(ctx, error.http);
    ctx.state.error = cause ?? error.http;
    return error;
  }

  async function serve(ctx: Context, message: unknown): Promise<void> {
    const caller = await endpoint.admit(ctx);
    const guarded: Guard = (work) =>
      work().catch((thrown: unknown) => {
        throw failure(ctx, thrown);
      });
    // Loaded on first use, since the SDK would add a noticeable part to every start.
    const { serverWith, exchange } = await (sdk ??= import('./sdk.ts'));
    const server = serverWith(endpoint, listing, (name, args, meta) =>
      guarded(async () => {
        const tool = tools.get(name);
        if (!tool) throw new RpcError(RPC.invalidParams, 'There is no such tool. Ask tools/list.');
        return tool.call(args, caller, meta);
      }),
    );
    endpoint.extend?.(server, caller, guarded);

    ctx.status = 200;
    const response = await exchange(server, message, ctx.get('MCP-Protocol-Version'));
    const text = await response.text();
    if (response.status !== 200) ctx.status = response.status;
    if (text) ctx.type = 'application/json';
    ctx.body = text;
  }

  return async (ctx) => {
    let message: unknown;
    try {
      if (ctx.get('Origin') && ctx.get('Origin') !== origin) {
        throw new HttpError(403, 'forbidden', 'Web pages on other origins may not call this endpoint.');
      }
      if (ctx.method !== 'POST') {
        ctx.set('Allow', 'POST');
        throw new HttpError(405, 'method_not_allowed', 'This endpoint keeps no session or stream: use POST.');
      }
      message = await readJson(ctx);
      if (Array.isArray(message)) throw RpcError.batch();
      await serve(ctx, message);
    } catch (thrown) {
      ctx.body = failure(ctx, thrown).answerTo(message);
    }
  };
}

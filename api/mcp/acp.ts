import Router from '@koa/router';
import type { Context } from 'koa';
import { z } from 'zod';
import type { Agent } from '../../src/access/agent.ts';
import { validate } from '../../src/http/body.ts';
import type { HttpError } from '../../src/http/http-error.ts';
import { acpError, negotiate } from '../acp/errors.ts';
import { type Operation, Sessions } from '../acp/sessions.ts';
import { checkSignature } from '../acp/signature.ts';
import { LATEST } from '../acp/versions.ts';
import { authenticateAgent } from '../authentication.ts';
import type { Api } from '../context.ts';
import { asHttpError } from '../errors.ts';
import { RPC, RpcError } from '../json-rpc.ts';
import { jsonResult, mcpEndpoint, type McpTool } from './transport.ts';

interface Caller {
  ctx: Context;
  agent: Agent;
}

const DESCRIPTIONS: Record<Operation, string> = {
  create: 'Open a checkout session. The answer has prices, options, and messages about what is still needed.',
  get: 'Read a checkout session as it is now.',
  update: 'Change the items, buyer, address, fulfillment option or discount codes of a checkout session.',
  complete: "Pay the session's total with a delegated token, and place the order.",
  cancel: 'Cancel a checkout session that has no order.',
};

const HEADER_PATHS: Record<string, string> = {
  'Idempotency-Key': '$.meta.idempotency_key',
  Signature: '$.meta.signature',
  Timestamp: '$.meta.timestamp',
  'meta.api_version': '$.meta.api_version',
};

const meta = z.object({
  api_version: z.string().describe(`The payload's ACP version. These schemas describe ${LATEST.name}.`),
  idempotency_key: z.string().min(1).max(255).optional(),
  signature: z.string().optional(),
  timestamp: z.string().optional(),
});

// A missing version and a faulty payload get ACP's own errors, so neither is checked here.
const envelope = z.object({ meta: meta.partial(), id: z.string(), payload: z.unknown().default({}) });
const createEnvelope = envelope.extend({ id: z.string().default('') });

/** ACP's MCP binding: the five checkout operations as tools. */
export function acpMcpRouter(api: Api): Router {
  const sessions = new Sessions(api);

  function toolFor(operation: Operation): McpTool<Caller> {
    return {
      name: `${operation}_checkout_session`,
      description: DESCRIPTIONS[operation],
      inputSchema: inputSchemaOf(operation, sessions),
      annotations: { readOnlyHint: operation === 'get' },
      async call(args, { ctx, agent }) {
        const { meta, id, payload: input } = envelopeIn(operation, args);
        try {
          const version = negotiate(meta.api_version, agent, 'meta.api_version');
          checkSignature(agent, api.secret, { ...meta, input });
          const call = { ctx, agent, version, id, input, key: meta.idempotency_key };
          const { body } = await sessions.run(operation, call);
          // The binding puts the session in the result itself. Ordinary MCP clients read the content.
          return { ...body, ...jsonResult(body) };
        } catch (thrown) {
          const error = asHttpError(thrown);
          if (error.status >= 500) api.log.error({ err: error.cause, operation }, 'ACP tool failed');
          throw rpcErrorOf(error);
        }
      },
    };
  }

  const endpoint = mcpEndpoint<Caller>({
    name: `${api.shop.name} checkout (ACP)`,
    publicUrl: api.shop.publicUrl,
    admit: async (ctx) => ({ ctx, agent: await authenticateAgent(api, ctx) }),
    errorOf: (error) => (error.details.retryAfterSeconds ? rpcErrorOf(error) : RpcError.from(error)),
    tools: (Object.keys(DESCRIPTIONS) as Operation[]).map(toolFor),
  });
  return new Router().all('/mcp/acp', endpoint);
}

function envelopeIn(operation: Operation, args: unknown): z.output<typeof envelope> {
  try {
    return validate(operation === 'create' ? createEnvelope : envelope, args);
  } catch (thrown) {
    const error = asHttpError(thrown);
    throw new RpcError(RPC.invalidParams, error.message, acpError(error));
  }
}

function rpcErrorOf(error: HttpError): RpcError {
  const { param } = error.details;
  const path = param && (HEADER_PATHS[param] ?? param.replace(/^\$/, () => '$.payload'));
  // The binding answers errors with 200. One that says when to come back needs its status and header.
  const http = error.status === 429 || error.status === 503 ? error : undefined;
  return new RpcError(RPC.serverError, error.message, { ...acpError(error), param: path }, http);
}

function inputSchemaOf(operation: Operation, { requests }: Sessions): McpTool<Caller>['inputSchema'] {
  const payload = operation === 'get' ? undefined : requests.schemaOf(operation, LATEST);
  const schema = z.object({
    meta,
    ...(operation !== 'create' && { id: z.string().describe("The checkout session's id.") }),
    ...(payload && { payload: operation === 'cancel' ? payload.optional() : payload }),
  });
  return z.toJSONSchema(schema, { io: 'input' }) as McpTool<Caller>['inputSchema'];
}

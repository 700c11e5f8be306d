import type { Context } from 'koa';
import { z } from 'zod';
import { validate } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Api } from '../context.ts';
import { asHttpError } from '../errors.ts';
import { RPC, RpcError } from '../json-rpc.ts';
import type { Admission } from '../ucp/admission.ts';
import { cancelCheckout, completeCheckout } from '../ucp/checkout-operations.ts';
import { answeringVersion } from '../ucp/errors.ts';
import { type Operation, perform } from '../ucp/operation.ts';
import { operationsIn } from '../ucp/operations.ts';
import { mcpErrorOf } from '../ucp/rpc-errors.ts';
import type { Version } from '../ucp/versions.ts';
import { jsonResult, mcpEndpoint, type McpTool } from './transport.ts';

type Arguments = Record<string, unknown>;

const NEEDS_KEY = [completeCheckout, cancelCheckout];

// 2026-01-11 has `_meta` and `idempotency_key` where later versions have `meta`. Either is read in any version.
const profile = z.object({ profile: z.unknown().optional() }).optional();
const envelope = z.object({
  meta: z.object({ 'ucp-agent': profile, 'idempotency-key': z.string().optional() }).optional(),
  _meta: z.object({ ucp: profile }).optional(),
  idempotency_key: z.string().optional(),
  id: z.string().optional(),
});

/** Anyone may list the tools. Each call is admitted by itself, since its profile is among its arguments. */
export function ucpMcpEndpoint(
  api: Api,
  admission: Admission,
  endpoint: Version,
): (ctx: Context) => Promise<void> {
  const operations = operationsIn(endpoint);

  async function run(operation: Operation, args: Arguments, ctx: Context): Promise<Arguments> {
    try {
      const { meta, _meta, idempotency_key, id } = validate(envelope, args);
      const visitor = await admission.admit(ctx, endpoint, (meta?.['ucp-agent'] ?? _meta?.ucp)?.profile);
      const key = meta?.['idempotency-key'] ?? idempotency_key ?? ctx.get('Idempotency-Key');
      if (needsId(operation) && id === undefined) throw missing('$.id');
      if (NEEDS_KEY.includes(operation) && !key) throw missing('$.meta["idempotency-key"]');
      const answer = await perform(api, visitor, operation, { id, key, body: bodyIn(operation, args) });
      ctx.state.checkoutId = answer.checkoutId;
      return answer.body as Arguments;
    } catch (thrown) {
      throw mcpErrorOf(asHttpError(thrown), answeringVersion(ctx));
    }
  }

  const tools = operations.map((operation): McpTool<Context> => ({
    name: operation.name,
    description: operation.description,
    inputSchema: inputSchemaOf(operation, endpoint),
    annotations: { readOnlyHint: !operation.writes },
    async call(args, ctx, _meta) {
      const body = await run(operation, { _meta, ...args }, ctx);
      // January's binding has the checkout as the result itself, where MCP's own clients do not look.
      return answeringVersion(ctx).errorEnvelope ? jsonResult(body) : { ...body, ...jsonResult(body) };
    },
  }));

  return mcpEndpoint({
    name: api.shop.name,
    publicUrl: api.shop.publicUrl,
    admit: (ctx) => ctx,
    tools,
    errorOf: (error) => mcpErrorOf(error, endpoint),
    extend(server, ctx, guarded) {
      if (!endpoint.bareRpcMethods) return;
      server.fallbackRequestHandler = ({ method, params = {} }) =>
        guarded(async () => {
          const operation = operations.find(({ name }) => name === method);
          if (!operation) throw new RpcError(RPC.methodNotFound, 'Method not found');
          return run(operation, params, ctx);
        });
    },
  });
}

/** The examples of 2026-01-11 put the checkout's fields beside the id, and its payment is one instrument. */
function bodyIn(operation: Operation, args: Arguments): unknown {
  if (!operation.argument) return {};
  const { meta, _meta, idempotency_key, id, [operation.argument]: body, ...beside } = args;
  const isInstrument =
    operation === completeCheckout && Object.hasOwn(Object(beside.payment) as object, 'handler_id');
  return body ?? (isInstrument ? { payment: { instruments: [beside.payment] } } : beside);
}

function needsId({ route: [, path] }: Operation): boolean {
  return path.includes(':id');
}

function missing(param: string): HttpError {
  return new HttpError(400, 'missing', `${param}: This is required`, { param });
}

function inputSchemaOf(operation: Operation, version: Version): McpTool<Context>['inputSchema'] {
  const key = z.string().describe('A new UUID for each request. Send the same one when you retry it.');
  const meta = z.object({
    'ucp-agent': z.object({ profile: z.string().describe('The URL of your UCP profile.') }),
    'idempotency-key': NEEDS_KEY.includes(operation) ? key : key.optional(),
  });
  const schema = z.object({
    meta: version.bareRpcMethods ? meta.optional() : meta,
    ...(needsId(operation) && { id: z.string() }),
    ...(operation.argument && { [operation.argument]: operation.schemaFor(version) }),
  });
  return z.toJSONSchema(schema, { io: 'input' }) as McpTool<Context>['inputSchema'];
}

import Router, { type RouterContext } from '@koa/router';
import type { Payload } from '@temporalio/common';
import { z } from 'zod';
import { UserError } from '../src/errors.ts';
import { readJson, validate } from '../src/http/body.ts';
import { HttpError } from '../src/http/http-error.ts';
import { secretsMatch } from '../src/secrets/tokens.ts';
import { identifyOperator, requireScope } from './authentication.ts';
import type { Api } from './context.ts';

const bytes = z.base64().transform((text) => Buffer.from(text, 'base64'));
const request = z.object({
  payloads: z.array(z.object({ metadata: z.record(z.string(), bytes).optional(), data: bytes.optional() })),
});

/** Temporal's remote codec protocol, for the Web UI and the `temporal` command. It only decodes, and only for the operator. */
export function codecRouter(api: Api): Router {
  const { codec, codecToken, temporalUiUrl } = api;
  const uiOrigin = temporalUiUrl && new URL(temporalUiUrl).origin;
  const paths = ['/codec/decode', '/codec/:token/decode'];

  function allowWebUi(ctx: RouterContext): void {
    ctx.vary('Origin');
    if (!uiOrigin || ctx.get('Origin').replace('//localhost:', '//127.0.0.1:') !== uiOrigin) return;
    ctx.set('Access-Control-Allow-Origin', ctx.get('Origin'));
    ctx.set('Access-Control-Allow-Headers', 'Content-Type, X-Namespace, Authorization');
  }

  return new Router()
    .options(paths, (ctx) => {
      allowWebUi(ctx);
      ctx.status = 204;
    })
    .post(paths, async (ctx) => {
      allowWebUi(ctx);
      if (!codecToken || !secretsMatch(ctx.params.token ?? '', codecToken))
        requireScope(await identifyOperator(api, ctx), 'admin');
      const { payloads } = validate(request, await readJson(ctx));
      const decoded = await codec.decode(payloads).catch((error: unknown) => {
        throw error instanceof UserError ? new HttpError(422, 'cannot_decode', error.message) : error;
      });
      ctx.body = { payloads: decoded.map(toJson) };
    });
}

function toJson({ metadata, data }: Payload): object {
  const base64 = (value: Uint8Array): string => Buffer.from(value).toString('base64');
  const entries = Object.entries(metadata ?? {}).map(([name, value]) => [name, base64(value)] as const);
  return { metadata: Object.fromEntries(entries), data: data && base64(data) };
}

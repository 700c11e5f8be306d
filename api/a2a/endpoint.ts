import type { Context } from 'koa';
import { readJson } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { deriveId } from '../../src/secrets/tokens.ts';
import type { Api } from '../context.ts';
import { asHttpError, setErrorStatus } from '../errors.ts';
import type { Admission, Visitor } from '../ucp/admission.ts';
import { answeringVersion } from '../ucp/errors.ts';
import { a2aErrorOf } from '../ucp/rpc-errors.ts';
import type { Version } from '../ucp/versions.ts';
import { PREFIX } from './actions.ts';
import { takeTurn, type Turn } from './conversation.ts';

const EXTENSION_HEADERS = ['A2A-Extensions', 'X-A2A-Extensions'];

let sdk: Promise<typeof import('./sdk.ts')> | undefined;

export function a2aEndpoint(
  api: Api,
  admission: Admission,
  endpoint: Version,
): (ctx: Context) => Promise<void> {
  async function reply(ctx: Context, visitor: Visitor, turn: Turn): Promise<Turn> {
    if (!turn.messageId) throw new HttpError(400, 'missing', 'The message needs a messageId.');
    const { body, contextId, checkoutId } = await takeTurn(api, visitor, turn);
    ctx.state.checkoutId = checkoutId;
    // Derived, so that a retry gets the very same message.
    const messageId = deriveId(api.secret, 'msg', visitor.caller, turn.messageId);
    return { messageId, contextId, data: { [PREFIX]: body } };
  }

  return async (ctx) => {
    let request: unknown;
    try {
      request = await readJson(ctx);
      const visitor = await admission.admit(ctx, endpoint);
      const { a2aExtension } = visitor.version;
      for (const header of EXTENSION_HEADERS) {
        if (ctx.get(header).includes(a2aExtension)) ctx.set(header, a2aExtension);
      }

      // Loaded on first use, since the SDK would add a noticeable part to every start.
      const { exchange } = await (sdk ??= import('./sdk.ts'));
      let replying: Promise<Turn> | undefined;
      ctx.body = await exchange(request, (turn) => (replying = reply(ctx, visitor, turn)));
      // The SDK turns whatever a reply throws into an internal error. UCP's own error replaces that.
      await replying;
    } catch (thrown) {
      const error = asHttpError(thrown);
      ctx.state.error = error;
      setErrorStatus(ctx, error);
      ctx.body = a2aErrorOf(error, answeringVersion(ctx)).answerTo(request);
    }
  };
}

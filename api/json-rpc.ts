import { HttpError } from '../src/http/http-error.ts';

export const RPC = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  serverError: -32000,
} as const;

/** A JSON-RPC error. It travels with the status of `http` if there is one, and else with 200. */
export class RpcError extends Error {
  override name = 'RpcError';

  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
    readonly http?: HttpError,
  ) {
    super(message);
  }

  static from(error: HttpError): RpcError {
    const { code, message, details } = error;
    return new RpcError(rpcCodeOf(error), message, { code, param: details.param }, error);
  }

  static batch(): RpcError {
    const error = new HttpError(400, 'invalid_request', 'Send one JSON-RPC message a request, not a batch.');
    return new RpcError(RPC.invalidRequest, error.message, undefined, error);
  }

  answerTo(request: unknown): object {
    const id = (request as { id?: unknown } | null | undefined)?.id;
    const { code, message, data } = this;
    const isId = typeof id === 'string' || typeof id === 'number';
    return { jsonrpc: '2.0', id: isId ? id : null, error: { code, message, data } };
  }
}

export function rpcCodeOf({ status, code }: HttpError): number {
  if (code === 'invalid_json') return RPC.parseError;
  if (status === 500) return RPC.internalError;
  return status === 400 ? RPC.invalidParams : RPC.serverError;
}

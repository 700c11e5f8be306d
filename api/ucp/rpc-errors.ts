import type { HttpError } from '../../src/http/http-error.ts';
import { RPC, rpcCodeOf, RpcError } from '../json-rpc.ts';
import { errorBodyOf } from './errors.ts';
import type { Message } from './messages.ts';
import type { Version } from './versions.ts';

const DISCOVERY_FAILED = -32001;

const MCP_CODES = new Map([
  ['invalid_profile_url', DISCOVERY_FAILED],
  ['profile_unreachable', DISCOVERY_FAILED],
  ['profile_malformed', DISCOVERY_FAILED],
  ['version_unsupported', DISCOVERY_FAILED],
  ['digest_mismatch', RPC.invalidRequest],
  ['algorithm_unsupported', RPC.invalidRequest],
]);

export function mcpErrorOf(error: HttpError, version: Version): RpcError {
  const body = errorBodyOf(error, version);
  const errors = (body as { messages?: Message[] }).messages?.map(({ code, content, severity, path }) => {
    return { code, message: content, severity, path };
  });
  const data = errors ? { status: 'error', errors } : body;
  return new RpcError(MCP_CODES.get(error.code) ?? rpcCodeOf(error), error.message, data, error);
}

/** UCP gives A2A no codes, and there -32001 means a missing task. The data is what REST would answer. */
export function a2aErrorOf(error: HttpError, version: Version): RpcError {
  return new RpcError(rpcCodeOf(error), error.message, errorBodyOf(error, version), error);
}

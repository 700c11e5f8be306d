import { z } from 'zod';
import type { Agent } from '../../src/access/agent.ts';
import { SIGNING_ALGORITHMS } from '../../src/access/request-signing.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { unseal } from '../../src/secrets/sealing.ts';
import { canonicalJson } from '../../src/secrets/tokens.ts';

const rfc3339 = z.iso.datetime({ offset: true });

export interface SignedRequest {
  signature?: string;
  timestamp?: string;
  /** The body as parsed and, where the transport keeps them, its bytes. */
  input: unknown;
  bytes?: Buffer;
}

/**
 * An agent that has agreed to sign must sign its timestamp, a dot and the body.
 * ACP's prose signs canonical JSON and OpenAI's pages sign the body, so either passes.
 */
export function checkSignature({ requestSigning }: Agent, secret: string, request: SignedRequest): void {
  if (!requestSigning) return;
  const { algorithm, sealedKey, toleranceSeconds } = requestSigning;
  const { signature, timestamp, input, bytes } = request;
  if (!signature || !timestamp) {
    const param = signature ? 'Timestamp' : 'Signature';
    throw new HttpError(401, 'signature_required', `This agent must send Signature and Timestamp.`, {
      param,
    });
  }
  const age = rfc3339.safeParse(timestamp).success ? Math.abs(Date.now() - Date.parse(timestamp)) : Infinity;
  if (age > toleranceSeconds * 1000) {
    const message = `Timestamp must be an RFC 3339 time within ${toleranceSeconds} seconds of ${new Date().toISOString()}.`;
    throw new HttpError(401, 'stale_timestamp', message, { param: 'Timestamp' });
  }

  const key = unseal(secret, sealedKey);
  const covers = (body: Buffer): boolean =>
    SIGNING_ALGORITHMS[algorithm].verifies(
      key,
      Buffer.concat([Buffer.from(`${timestamp}.`), body]),
      // Node reads both base64 alphabets.
      Buffer.from(signature, 'base64'),
    );
  if ((bytes && covers(bytes)) || covers(Buffer.from(canonicalJson(input)))) return;
  const message = `Signature must be the base64 of ${algorithm} over the timestamp, a dot and the body.`;
  throw new HttpError(401, 'invalid_signature', message, { param: 'Signature' });
}

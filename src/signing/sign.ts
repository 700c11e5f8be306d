import { createSigner, httpbis } from 'http-message-signatures';
import { FlattenedSign } from 'jose/jws/flattened/sign';
import { componentsToSign, contentDigestOf } from '../access/signatures.ts';
import type { SigningKey } from './signing-keys.ts';

type Signer = Pick<SigningKey, 'id' | 'privateKey'>;

/** RFC 7797: the body is signed as it is, and left out of the result. */
export async function detachedJws({ id, privateKey }: Signer, body: string): Promise<string> {
  const jws = await new FlattenedSign(Buffer.from(body))
    .setProtectedHeader({ alg: 'ES256', kid: id, b64: false, crit: ['b64'] })
    .sign(privateKey);
  return `${jws.protected}..${jws.signature}`;
}

/** RFC 9421. Returns the headers, whose names must be lower-case, with a signature that covers them all. */
export async function withMessageSignature(
  { id, privateKey }: Signer,
  { url, body, ...message }: { url: string; headers: Record<string, string>; body: string },
): Promise<Record<string, string>> {
  const headers = { ...message.headers, 'content-digest': contentDigestOf(body) };
  const fields = [...new Set([...componentsToSign(url, headers, true), ...Object.keys(headers)])];
  const key = createSigner(privateKey, 'ecdsa-p256-sha256', id);
  const signed = await httpbis.signMessage(
    { key, name: 'sig1', fields, params: ['created', 'keyid'] },
    { method: 'POST', url, headers },
  );
  return signed.headers;
}

import { createHash, createPublicKey, type KeyObject, type webcrypto } from 'node:crypto';
import { createVerifier, httpbis } from 'http-message-signatures';
import { decodeProtectedHeader } from 'jose/decode/protected_header';
import { flattenedVerify } from 'jose/jws/flattened/verify';
import { type Dictionary, isInnerList, parseDictionary, serializeDictionary } from 'structured-headers';
import { messageOf } from '../errors.ts';

const MAX_AGE_SECONDS = 300;
const CLOCK_SKEW_SECONDS = 60;
const MAX_SIGNATURES = 4;
const DETACHED_JWS = /^[\w-]+\.\.[\w-]+$/;
const JWS_ALGORITHMS = ['ES256', 'ES384', 'EdDSA', 'RS256', 'PS256'];
const ALGORITHM_OF_CURVE = new Map([
  ['P-256', 'ecdsa-p256-sha256'],
  ['P-384', 'ecdsa-p384-sha384'],
  ['Ed25519', 'ed25519'],
]);

export interface SignedRequest {
  method: string;
  /** As the shop's public URL spells it, so that a request signed for another host fails. */
  url: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body: Buffer;
}

export type PublishedKey = webcrypto.JsonWebKey & { kid: string };

export interface SignatureFault {
  kind:
    'signature_missing' | 'signature_invalid' | 'key_not_found' | 'digest_mismatch' | 'algorithm_unsupported';
  reason: string;
}

export type Verdict = { kind: 'verified' } | SignatureFault;

const imported = new WeakMap<PublishedKey, KeyObject>();

/** Clients that hold a key often fill `Request-Signature` with a placeholder, which is no signature. */
export function signatureSchemeOf(headers: Record<string, unknown>): 'rfc9421' | 'jws' | undefined {
  if (headers.signature || headers['signature-input']) return 'rfc9421';
  return DETACHED_JWS.test(String(headers['request-signature'])) ? 'jws' : undefined;
}

export function contentDigestOf(body: Buffer | string): string {
  return `sha-256=:${createHash('sha256').update(body).digest('base64')}:`;
}

/** What UCP requires a signature to cover. */
export function componentsToSign(url: string, headers: Record<string, string>, hasBody: boolean): string[] {
  return [
    ...['@method', '@authority', '@path'],
    ...(new URL(url).search ? ['@query'] : []),
    ...['ucp-agent', 'signature-agent', 'idempotency-key'].filter((name) => name in headers),
    ...(hasBody ? ['content-digest', 'content-type'] : []),
  ];
}

/** RFC 9421. Of several signatures, one must hold. */
export async function verifyMessageSignature(request: SignedRequest, keys: PublishedKey[]): Promise<Verdict> {
  const [inputs, signatures, digests] = ['signature-input', 'signature', 'content-digest'].map((name) =>
    dictionaryIn(request.headers[name]),
  );
  if (!inputs || !signatures || !digests) return invalid('A signature header is not an RFC 8941 dictionary');
  const digest = serializeDictionary(only(digests, 'sha-256'));
  if ((digest || request.body.length > 0) && digest !== contentDigestOf(request.body)) {
    return { kind: 'digest_mismatch', reason: 'Content-Digest must hold the sha-256 of the body as sent' };
  }

  const faults: SignatureFault[] = [];
  for (const label of [...inputs.keys()].filter((each) => signatures.has(each)).slice(0, MAX_SIGNATURES)) {
    const verdict = await verifyOne(request, only(inputs, label), only(signatures, label), keys);
    if (verdict.kind === 'verified') return verdict;
    faults.push(verdict);
  }
  return (
    faults[0] ?? { kind: 'signature_missing', reason: 'Signature and Signature-Input must share a label' }
  );
}

async function verifyOne(
  request: SignedRequest,
  input: Dictionary,
  signature: Dictionary,
  keys: PublishedKey[],
): Promise<Verdict> {
  const [member] = input.values();
  if (!member || !isInnerList(member)) return invalid('Signature-Input must list the signed components');
  const key = keys.find(({ kid }) => kid === member[1].get('keyid'));
  if (!key) return NO_SUCH_KEY;
  const algorithm = ALGORITHM_OF_CURVE.get(key.crv ?? '');
  if (!algorithm) return { kind: 'algorithm_unsupported', reason: 'Use a P-256, P-384 or Ed25519 key' };

  const required = componentsToSign(request.url, request.headers, request.body.length > 0);
  const uncovered = required.filter((name) => !member[0].some(([covered]) => covered === name));
  if (uncovered.length > 0) return invalid(`The signature must also cover ${uncovered.join(', ')}`);

  const headers = {
    ...request.headers,
    'signature-input': serializeDictionary(input),
    signature: serializeDictionary(signature),
  };
  try {
    const verifier = { algs: [algorithm], verify: createVerifier(keyObjectOf(key), algorithm) };
    const holds = await httpbis.verifyMessage(
      {
        keyLookup: () => Promise.resolve(verifier),
        tolerance: CLOCK_SKEW_SECONDS,
        // The library counts the tolerance towards a signature's age.
        maxAge: MAX_AGE_SECONDS + CLOCK_SKEW_SECONDS,
      },
      { ...request, headers },
    );
    return holds ? { kind: 'verified' } : invalid('The signature does not match the request');
  } catch (error) {
    return invalid(messageOf(error));
  }
}

/** RFC 7797. It covers the body and nothing else, so the caller must keep it from being used twice. */
export async function verifyDetachedJws(request: SignedRequest, keys: PublishedKey[]): Promise<Verdict> {
  const [header = '', , signature = ''] = (request.headers['request-signature'] ?? '').split('.');
  try {
    const { kid, alg = '', b64, iat } = decodeProtectedHeader({ protected: header });
    const key = keys.find((each) => each.kid === kid);
    if (!key) return NO_SUCH_KEY;
    if (!JWS_ALGORITHMS.includes(alg)) {
      return { kind: 'algorithm_unsupported', reason: `Sign with one of ${JWS_ALGORITHMS.join(', ')}` };
    }
    if (typeof iat === 'number' && Date.now() / 1000 - iat > MAX_AGE_SECONDS) {
      return invalid('Signature is too old');
    }
    const payload = b64 === false ? request.body : request.body.toString('base64url');
    await flattenedVerify({ protected: header, payload, signature }, keyObjectOf(key));
    return { kind: 'verified' };
  } catch (error) {
    return invalid(messageOf(error));
  }
}

const NO_SUCH_KEY: SignatureFault = { kind: 'key_not_found', reason: 'The profile has no key with that id' };

function invalid(reason: string): SignatureFault {
  return { kind: 'signature_invalid', reason };
}

function keyObjectOf(key: PublishedKey): KeyObject {
  const object = imported.get(key) ?? createPublicKey({ key, format: 'jwk' });
  imported.set(key, object);
  return object;
}

function dictionaryIn(header = ''): Dictionary | undefined {
  try {
    return parseDictionary(header);
  } catch {
    return undefined;
  }
}

function only(dictionary: Dictionary, name: string): Dictionary {
  return new Map([...dictionary].filter(([key]) => key === name));
}

import { createHash, generateKeyPairSync, randomUUID, sign } from 'node:crypto';

export interface Outgoing {
  method: string;
  url: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body?: string;
}

/** The text that RFC 9421 signs, written from the RFC so that it checks the product's library. */
export function signatureBase({ method, url, headers }: Outgoing, input: string) {
  const { host, pathname, search } = new URL(url);
  const values: Record<string, string> = {
    ...headers,
    '@method': method,
    '@authority': host,
    '@path': pathname,
    '@query': search,
  };
  const names = JSON.parse(`[${input.slice(1, input.indexOf(')')).replaceAll(' ', ',')}]`) as string[];
  return [...names.map((name) => `"${name}": ${values[name]}`), `"@signature-params": ${input}`].join('\n');
}

export const digestOf = (body: string) => `sha-256=:${createHash('sha256').update(body).digest('base64')}:`;

/** An agent's own key pair. */
export function newSigner(curve: 'P-256' | 'Ed25519' = 'P-256') {
  const isEc = curve === 'P-256';
  const pair = isEc ? generateKeyPairSync('ec', { namedCurve: curve }) : generateKeyPairSync('ed25519');
  const kid = randomUUID();
  const signed = (text: string) =>
    sign(isEc ? 'sha256' : null, Buffer.from(text), { key: pair.privateKey, dsaEncoding: 'ieee-p1363' });
  return {
    jwk: { ...pair.publicKey.export({ format: 'jwk' }), kid },

    rfc9421(request: Outgoing, { parameters = '', without = '' } = {}): Outgoing {
      const headers = {
        ...request.headers,
        ...(request.body && { 'content-digest': digestOf(request.body) }),
      };
      const names = ['@method', '@authority', '@path', ...Object.keys(headers)].filter(
        (name) => name !== without,
      );
      const input = `(${names.map((name) => `"${name}"`).join(' ')});keyid="${kid}"${parameters}`;
      const signature = signed(signatureBase({ ...request, headers }, input)).toString('base64');
      return {
        ...request,
        headers: { ...headers, 'signature-input': `sig1=${input}`, signature: `sig1=:${signature}:` },
      };
    },

    jws(request: Outgoing, claims: object = {}): Outgoing {
      const header = Buffer.from(
        JSON.stringify({ alg: 'ES256', kid, b64: false, crit: ['b64'], ...claims }),
      ).toString('base64url');
      const signature = signed(`${header}.${request.body ?? ''}`).toString('base64url');
      return { ...request, headers: { ...request.headers, 'request-signature': `${header}..${signature}` } };
    },
  };
}

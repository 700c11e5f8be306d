import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';

/** 128 random bits behind a prefix that says what they are. */
export function randomId(prefix: string): string {
  return `${prefix}_${randomBytes(16).toString('hex')}`;
}

/** The same parts always give the same id, and nobody without the secret can guess it. */
export function deriveId(secret: string, prefix: string, ...parts: string[]): string {
  return `${prefix}_${hmacHex(secret, JSON.stringify([prefix, ...parts])).slice(0, 32)}`;
}

export function hmacHex(secret: string, message: string | Buffer): string {
  return createHmac('sha256', secret).update(message).digest('hex');
}

/** Keys are long and random, so a fast hash is enough to store them. */
export function hashKey(key: string): string {
  return createHash('sha256').update(key).digest('hex');
}

export function secretsMatch(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(hashKey(given)), Buffer.from(hashKey(expected)));
}

/** A keyed digest of a JSON value that ignores the order of object keys. */
export function fingerprint(secret: string, value: unknown): string {
  return deriveId(secret, 'fp', canonicalJson(value));
}

/** JSON without white space, and with each object's keys sorted. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_name, child: unknown) =>
    typeof child === 'object' && child !== null && !Array.isArray(child)
      ? Object.fromEntries(Object.entries(child).sort(([a], [b]) => (a < b ? -1 : 1)))
      : child,
  );
}

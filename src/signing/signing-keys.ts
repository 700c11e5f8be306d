import { createECDH, createPrivateKey, type KeyObject } from 'node:crypto';
import type { JWK } from 'jose';
import type { Database, Sql } from '../db/database.ts';
import { readSetting, writeSetting } from '../db/settings-store.ts';
import { deriveId, hmacHex, randomId } from '../secrets/tokens.ts';

const SETTING = 'signing_keys';
/** How long others may cache the shop's profile. A new key waits this long, so that every verifier has it. */
export const PROFILE_MAX_AGE_MS = 5 * 60_000;
/** UCP's least grace period. */
const GRACE_MS = 7 * 86_400_000;

/** The private key is derived from the seed and the shop's secret, so neither alone can sign. */
interface StoredKey {
  seed: string;
  signsFrom: number;
  publishedUntil?: number;
}

export interface SigningKey extends Omit<StoredKey, 'seed'> {
  id: string;
  publicJwk: JWK;
  privateKey: KeyObject;
}

/** The shop's ES256 keys. They are read on every use, so a rotation reaches all processes at once. */
export class SigningKeys {
  private readonly derived = new Map<string, Pick<SigningKey, 'id' | 'publicJwk' | 'privateKey'>>();

  constructor(
    private readonly database: Database,
    private readonly secret: string,
  ) {}

  /** Newest first. The first key is made on first use. */
  async published(now = Date.now()): Promise<SigningKey[]> {
    const found = await storedKeys(this.database.read, now);
    const keys = found.length > 0 ? found : await this.change(now, (all) => (all[0] ? all : [newKey(now)]));
    return keys.map(({ seed, ...times }) => ({ ...this.derive(seed), ...times }));
  }

  async current(now = Date.now()): Promise<SigningKey> {
    const keys = await this.published(now);
    const key = keys.find(({ signsFrom }) => signsFrom <= now) ?? keys.at(-1);
    if (!key) throw new Error('The shop has no signing key');
    return key;
  }

  /** With `revoke`, for a leaked key: the new one signs at once, and all others are withdrawn. */
  async rotate({ revoke }: { revoke: boolean }, now = Date.now()): Promise<void> {
    await this.change(now, (keys) => {
      if (revoke || keys.length === 0) return [newKey(now)];
      const next = newKey(now + PROFILE_MAX_AGE_MS);
      return [next, ...keys.map((key) => ({ publishedUntil: next.signsFrom + GRACE_MS, ...key }))];
    });
  }

  private change(now: number, edit: (keys: StoredKey[]) => StoredKey[]): Promise<StoredKey[]> {
    return this.database.transaction(async (sql) => {
      const keys = edit(await storedKeys(sql, now));
      await writeSetting(sql, SETTING, JSON.stringify(keys));
      return keys;
    });
  }

  private derive(seed: string): Pick<SigningKey, 'id' | 'publicJwk' | 'privateKey'> {
    const known = this.derived.get(seed);
    if (known) return known;
    // 252 bits, which is always below the order of the curve.
    const scalar = Buffer.from(`0${hmacHex(this.secret, `signing key ${seed}`).slice(1)}`, 'hex');
    const curve = createECDH('prime256v1');
    curve.setPrivateKey(scalar);
    const point = curve.getPublicKey();
    const [x, y, d] = [point.subarray(1, 33), point.subarray(33), scalar].map((n) => n.toString('base64url'));
    const id = deriveId(this.secret, 'key', seed);
    const publicJwk = { kid: id, kty: 'EC', crv: 'P-256', x, y, use: 'sig', alg: 'ES256' };
    const key = { id, publicJwk, privateKey: createPrivateKey({ key: { ...publicJwk, d }, format: 'jwk' }) };
    this.derived.set(seed, key);
    return key;
  }
}

function newKey(signsFrom: number): StoredKey {
  return { seed: randomId('seed'), signsFrom };
}

async function storedKeys(sql: Sql, now: number): Promise<StoredKey[]> {
  const keys = JSON.parse((await readSetting(sql, SETTING)) ?? '[]') as StoredKey[];
  return keys.filter(({ publishedUntil = Infinity }) => now < publishedUntil);
}

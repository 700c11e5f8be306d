import { createHmac, createPublicKey, timingSafeEqual, verify } from 'node:crypto';

interface Algorithm {
  /** What is wrong with a key, if anything. */
  objectionTo(key: string): string | undefined;
  verifies(key: string, message: Buffer, signature: Buffer): boolean;
}

/** ACP leaves the algorithm to the two parties. Another one is another entry here. */
export const SIGNING_ALGORITHMS = {
  'hmac-sha256': {
    objectionTo: (key) => (key.length < 16 ? 'A shared secret has 16 characters or more' : undefined),
    verifies(key, message, signature) {
      const expected = createHmac('sha256', key).update(message).digest();
      return signature.length === expected.length && timingSafeEqual(signature, expected);
    },
  },
  ed25519: {
    objectionTo: (key) => (keyTypeOf(key) === 'ed25519' ? undefined : 'Give an Ed25519 public key as PEM'),
    verifies: (key, message, signature) => verify(null, message, key, signature),
  },
} satisfies Record<string, Algorithm>;

export type SigningAlgorithm = keyof typeof SIGNING_ALGORITHMS;

/** How an agent has agreed to sign its ACP requests. */
export interface RequestSigning {
  algorithm: SigningAlgorithm;
  sealedKey: string;
  /** How far a request's timestamp may be from the shop's clock, either way. */
  toleranceSeconds: number;
}

function keyTypeOf(pem: string): string | undefined {
  try {
    return createPublicKey(pem).asymmetricKeyType;
  } catch {
    return undefined;
  }
}

import { fileURLToPath } from 'node:url';
import type { DataConverter, Payload, PayloadCodec } from '@temporalio/common';
import proto from '@temporalio/proto';
import { UserError } from '../errors.ts';
import type { EncryptionKey } from '../secrets/encryption-keys.ts';
import { decryptBytes, encryptBytes } from '../secrets/sealing.ts';

const { Payload: PayloadProto } = proto.temporal.api.common.v1;
const ENCRYPTED = Buffer.from('binary/encrypted');

/** AES-256-GCM. The first key encrypts; each payload names its key, so that older keys can still decrypt. */
export class EncryptionCodec implements PayloadCodec {
  constructor(private readonly keys: readonly [EncryptionKey, ...EncryptionKey[]]) {}

  encode(payloads: Payload[]): Promise<Payload[]> {
    return Promise.resolve(payloads.map((payload) => this.encrypt(payload)));
  }

  decode(payloads: Payload[]): Promise<Payload[]> {
    return new Promise((resolve) => resolve(payloads.map((payload) => this.decrypt(payload))));
  }

  private encrypt(payload: Payload): Payload {
    const [{ id, key }] = this.keys;
    return {
      metadata: { encoding: ENCRYPTED, 'encryption-key-id': Buffer.from(id) },
      data: encryptBytes(key, PayloadProto.encode(payload).finish()),
    };
  }

  private decrypt(payload: Payload): Payload {
    const { metadata, data } = payload;
    if (!metadata?.encoding || !data || !ENCRYPTED.equals(metadata.encoding)) return payload;
    const keyId = Buffer.from(metadata['encryption-key-id'] ?? []).toString();
    const key = this.keys.find(({ id }) => id === keyId)?.key;
    if (!key)
      throw new UserError(`The encryption key "${keyId}" is missing. Add it to EVERTILL_ENCRYPTION_KEYS.`);
    try {
      return PayloadProto.decode(decryptBytes(key, data));
    } catch {
      throw new UserError(`A payload is damaged, or "${keyId}" is not the key that encrypted it.`);
    }
  }
}

export const FAILURE_CONVERTER_PATH = fileURLToPath(new URL('failure-converter.js', import.meta.url));

/** Every client, worker and replayer takes this. */
export function encrypting(codec: EncryptionCodec): DataConverter {
  return { payloadCodecs: [codec], failureConverterPath: FAILURE_CONVERTER_PATH };
}

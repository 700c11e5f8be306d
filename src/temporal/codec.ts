import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import type { DataConverter, Payload, PayloadCodec } from '@temporalio/common';
import proto from '@temporalio/proto';
import { UserError } from '../errors.ts';
import type { EncryptionKey } from '../secrets/encryption-keys.ts';

const { Payload: PayloadProto } = proto.temporal.api.common.v1;
const ENCRYPTED = Buffer.from('binary/encrypted');
const IV_BYTES = 12;
const TAG_BYTES = 16;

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
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', key, iv);
    const sealed = [
      iv,
      cipher.update(PayloadProto.encode(payload).finish()),
      cipher.final(),
      cipher.getAuthTag(),
    ];
    return {
      metadata: { encoding: ENCRYPTED, 'encryption-key-id': Buffer.from(id) },
      data: Buffer.concat(sealed),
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
      const decipher = createDecipheriv('aes-256-gcm', key, data.subarray(0, IV_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAuthTag(data.subarray(-TAG_BYTES));
      const plain = [decipher.update(data.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()];
      return PayloadProto.decode(Buffer.concat(plain));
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

import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { hmacHex } from './tokens.ts';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** AES-256-GCM, with the nonce before the text and the tag after it. */
export function encryptBytes(key: Buffer, plain: Uint8Array): Buffer {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  return Buffer.concat([iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** Throws if the bytes were changed or the key is another. */
export function decryptBytes(key: Buffer, data: Uint8Array): Buffer {
  const iv = data.subarray(0, IV_BYTES);
  const decipher = createDecipheriv('aes-256-gcm', key, iv, { authTagLength: TAG_BYTES });
  decipher.setAuthTag(data.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(data.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
}

/** For a credential that someone else issued and the shop must use again: a copy of the database does not reveal it. */
export function seal(secret: string, text: string): string {
  return encryptBytes(sealingKey(secret), Buffer.from(text)).toString('base64');
}

export function unseal(secret: string, sealed: string): string {
  return decryptBytes(sealingKey(secret), Buffer.from(sealed, 'base64')).toString();
}

function sealingKey(secret: string): Buffer {
  return Buffer.from(hmacHex(secret, 'sealing'), 'hex');
}

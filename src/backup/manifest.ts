import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../errors.ts';

const MANIFEST = 'manifest.json';

export const SHOP_DATABASE = 'evertill.db';
export const SECRETS = 'secrets.json';
export const DATABASES = ['temporal.db', SHOP_DATABASE, 'psp.db'] as const;
/** The secrets come last: `dev` refuses databases without them, and so refuses a restore that was cut short. */
export const FILES = [...DATABASES, SECRETS] as const;

export type FileName = (typeof FILES)[number];

const schema = z.object({
  takenAt: z.iso.datetime(),
  sha256: z.partialRecord(z.enum(FILES), z.hash('sha256')).refine((sums) => SHOP_DATABASE in sums),
});

export type Manifest = z.output<typeof schema>;

export function filesOf({ sha256 }: Manifest): FileName[] {
  return FILES.filter((name) => name in sha256);
}

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

export function writeManifest(backup: string, manifest: Manifest): Promise<void> {
  return writeFile(join(backup, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`, { flush: true });
}

export async function readManifest(backup: string): Promise<Manifest> {
  const file = join(backup, MANIFEST);
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UserError(`${backup} is not a folder that \`evertill backup\` wrote: ${messageOf(error)}`);
  });
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    throw new UserError(`The backup is damaged: ${file} does not list its files and their checksums.`);
  }
}

import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Environment, parseEnvironment } from '../config/environment.ts';
import { messageOf, UserError } from '../errors.ts';
import { generateEncryptionKey } from '../secrets/encryption-keys.ts';
import { randomId } from '../secrets/tokens.ts';

/** Made on the first start of a data folder, and kept in its secrets.json. */
export interface DevSecrets {
  secret: string;
  encryptionKeys: string;
  agentKey: string;
  operatorKey: string;
  pspKey: string;
  webhookSecret: string;
}

/** What dev.json tells scripts about a running `evertill dev`. */
export interface DevInfo extends Omit<DevSecrets, 'secret' | 'encryptionKeys'> {
  url: string;
  /** Signs in to the console, once. */
  consoleUrl: string;
  pspUrl: string;
  temporalAddress: string;
  temporalUiUrl: string;
  shop: string;
  /** With --tunnel, the local address to point the tunnel at. */
  tunnelTarget?: string;
}

export function temporalDatabaseFile(folder: string): string {
  return join(folder, 'temporal.db');
}

export function secretsFile(folder: string): string {
  return join(folder, 'secrets.json');
}

/** The operating system frees this lock when its process ends, however it ends. */
export function lockFolder(folder: string): { release(): void } {
  const lock = new Sqlite(join(folder, 'dev.lock'), { timeout: 1000 });
  try {
    lock.exec('BEGIN EXCLUSIVE');
  } catch {
    throw new UserError(
      `Another \`evertill dev\` is using ${folder}. Stop it, or pass another --data folder.`,
    );
  }
  return { release: () => void lock.close() };
}

export async function loadOrMakeSecrets(folder: string): Promise<DevSecrets> {
  if (existsSync(secretsFile(folder)) || existsSync(temporalDatabaseFile(folder))) return readSecrets(folder);
  const secrets = {
    secret: randomBytes(32).toString('hex'),
    encryptionKeys: generateEncryptionKey(),
    agentKey: randomId('ak'),
    operatorKey: randomId('ok'),
    pspKey: randomId('psp'),
    webhookSecret: randomId('whsec'),
  };
  await writeSecrets(folder, secrets);
  return secrets;
}

export function readSecrets(folder: string): Promise<DevSecrets> {
  const fix =
    "It holds the encryption keys of this folder's checkouts: restore it, or use a new --data folder.";
  return readJson(secretsFile(folder), fix);
}

export function writeSecrets(folder: string, secrets: DevSecrets): Promise<void> {
  return writePrivately(secretsFile(folder), secrets);
}

export function devInfoFile(folder: string): string {
  return join(folder, 'dev.json');
}

export function readDevInfo(folder: string): Promise<DevInfo> {
  return readJson(devInfoFile(folder), 'Start `evertill dev` first, and pass the same --data folder.');
}

export function writeDevInfo(folder: string, info: DevInfo): Promise<void> {
  return writePrivately(devInfoFile(folder), info);
}

/** What `serve` reads from variables, `dev` keeps in its data folder. A variable still supplies what the folder lacks. */
export function devEnvironment(secrets: DevSecrets, urls?: Omit<DevInfo, keyof DevSecrets>): Environment {
  return parseEnvironment({
    // These describe an external Temporal.
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('TEMPORAL_'))),
    EVERTILL_SECRET: secrets.secret,
    EVERTILL_ENCRYPTION_KEYS: secrets.encryptionKeys,
    EVERTILL_OPERATOR_KEY: secrets.operatorKey,
    EVERTILL_WEBHOOK_SECRET: secrets.webhookSecret,
    EVERTILL_SANDBOX_KEY: secrets.pspKey,
    EVERTILL_SANDBOX_URL: urls?.pspUrl,
    TEMPORAL_ADDRESS: urls?.temporalAddress,
    TEMPORAL_UI_URL: urls?.temporalUiUrl,
  });
}

async function readJson<Content>(file: string, fix: string): Promise<Content> {
  try {
    return JSON.parse(await readFile(file, 'utf8')) as Content;
  } catch (error) {
    // A parser's message would quote the file, secrets and all.
    const cause = error instanceof SyntaxError ? 'it is not valid JSON' : messageOf(error);
    throw new UserError(`Cannot read ${file} (${cause}). ${fix}`);
  }
}

/** Renamed into place, so that a reader never sees half a file. */
async function writePrivately(file: string, content: object): Promise<void> {
  await writeFile(`${file}.new`, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600, flush: true });
  await rename(`${file}.new`, file);
}

import { existsSync } from 'node:fs';
import { type Environment, parseEnvironment } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import { loadShop } from '../config/shop.ts';
import type { Database } from '../db/database.ts';
import { devEnvironment, readDevInfo, readSecrets, secretsFile } from '../dev/data-folder.ts';
import { UserError } from '../errors.ts';
import { openExisting } from './shop-database.ts';

export interface DeploymentFlags {
  data: string;
  shop?: string;
}

/** The shop that an operator's command is about. */
export interface Deployment {
  /** Whether it is a data folder of `evertill dev`, and not a set of `serve`'s variables. */
  isDev: boolean;
  dataFolder: string;
  environment: Environment;
  loadShop(): Promise<ShopConfig>;
}

/** With EVERTILL_SECRET set, the same variables that `serve` reads. Otherwise the data folder of `dev`. */
export async function openDeployment({ data, shop }: DeploymentFlags): Promise<Deployment> {
  const dev = process.env.EVERTILL_SECRET ? undefined : await readDevInfo(data);
  return {
    isDev: dev !== undefined,
    dataFolder: data,
    environment: dev ? devEnvironment(await readSecrets(data), dev) : parseEnvironment(process.env),
    loadShop() {
      const folder = shop ?? dev?.shop;
      if (!folder) throw new UserError('Pass --shop, the folder that holds shop.yaml.');
      return loadShop(folder);
    },
  };
}

/** Needs nothing to be running. */
export async function findEncryptionKeys({ data }: DeploymentFlags): Promise<string | undefined> {
  const fromFolder = async (): Promise<string | undefined> =>
    existsSync(secretsFile(data)) ? (await readSecrets(data)).encryptionKeys : undefined;
  return process.env.EVERTILL_ENCRYPTION_KEYS || fromFolder();
}

export async function withDatabase<Result>(
  { data }: DeploymentFlags,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await openExisting(data);
  return work(database).finally(() => database.close());
}

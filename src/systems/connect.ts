import type { Logger } from 'pino';
import { type Environment, required } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import { messageOf, UserError } from '../errors.ts';
import { builtInSystems } from './built-in.ts';
import { hookAt } from './hook.ts';
import { type Endpoint, OwnSystems } from './own-systems.ts';
import { SYSTEM_NAMES, type SystemName } from './settings.ts';

/** Loads what shop.yaml names, so that a missing secret or export stops the start and not a checkout. */
export async function connectSystems(
  shop: ShopConfig,
  environment: Environment,
  log: Logger,
): Promise<OwnSystems | undefined> {
  if (!shop.systems) return undefined;
  const endpoints: Partial<Record<SystemName, Endpoint>> = {};
  for (const name of SYSTEM_NAMES) {
    const source = shop.systems[name];
    if (!source) continue;
    endpoints[name] =
      'url' in source
        ? hookAt(source.url, required(environment, 'EVERTILL_HOOK_SECRETS', `systems.${name}`))
        : await exportOf(source.module, name);
  }
  return new OwnSystems(endpoints, shop.systems, builtInSystems(shop), log);
}

async function exportOf(file: string, name: SystemName): Promise<Endpoint> {
  // Node 20 cannot load TypeScript by itself.
  const { createJiti } = await import('jiti');
  const exports = await createJiti(import.meta.url, { fsCache: false })
    .import<Record<string, unknown>>(file)
    .catch((error: unknown) => {
      throw new UserError(`Cannot load ${file}, which systems.${name} names: ${messageOf(error)}`);
    });
  if (typeof exports[name] !== 'function')
    throw new UserError(`systems.${name} names ${file}, which must export a function called ${name}.`);
  return exports[name] as Endpoint;
}

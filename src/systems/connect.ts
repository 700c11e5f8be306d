import type { Logger } from 'pino';
import { type Environment, required } from '../config/environment.ts';
import { exportOf } from '../config/modules.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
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
        : await exportOf<Endpoint>(source.module, name, `systems.${name}`);
  }
  return new OwnSystems(endpoints, shop.systems, builtInSystems(shop), log);
}

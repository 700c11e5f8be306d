import type { Shop } from '../../src/config/shop.ts';
import type { SigningKey } from '../../src/signing/signing-keys.ts';
import { advertisedRegistry, offeredIn } from './capabilities.ts';
import { handlersOf } from './payment-handler.ts';
import { type Version, VERSIONS } from './versions.ts';

export const PROFILE_PATH = '/.well-known/ucp';

/** Each version has endpoints of its own, so that even an agent whose profile cannot be read gets its own errors. */
export function pathOf(version: Version): string {
  return `/ucp/${version.name}`;
}

export function profileOf(shop: Shop, version: Version, keys: SigningKey[], isRoot: boolean): object {
  const handlers = handlersOf(shop, version);
  const others = VERSIONS.filter((other) => other !== version).map(({ name }): [string, string] => [
    name,
    `${shop.publicUrl}${PROFILE_PATH}/${name}`,
  ]);
  const jwks = keys.map((key) => key.publicJwk);
  return {
    ucp: {
      version: version.name,
      supported_versions: isRoot ? Object.fromEntries(others) : undefined,
      services: { 'dev.ucp.shopping': serviceOf(shop, version) },
      capabilities: advertisedRegistry(version, offeredIn(version)),
      payment_handlers: version.registries ? handlers : undefined,
    },
    payment: version.registries ? undefined : { handlers },
    // Every version's webhooks are verified against the root profile, each under its own name for the keys.
    ...(isRoot ? { signing_keys: jwks, keys: jwks } : { [version.keysField]: jwks }),
  };
}

function serviceOf({ publicUrl }: Shop, version: Version): object {
  const endpoint = publicUrl + pathOf(version);
  const official = `https://ucp.dev/${version.name}`;
  const service = { version: version.name, spec: `${official}/specification/overview` };
  const transports = {
    rest: { schema: `${official}/services/shopping/${version.restSchema}`, endpoint },
    mcp: { schema: `${official}/services/shopping/${version.mcpSchema}`, endpoint: `${endpoint}/mcp` },
    a2a: { endpoint: `${endpoint}/agent-card.json` },
  };
  return version.registries
    ? Object.entries(transports).map(([transport, binding]) => ({ ...service, transport, ...binding }))
    : { ...service, ...transports };
}

import type { Version } from './versions.ts';

export const CHECKOUT = 'dev.ucp.shopping.checkout';
export const FULFILLMENT = 'dev.ucp.shopping.fulfillment';
export const DISCOUNT = 'dev.ucp.shopping.discount';
export const CONSENT = 'dev.ucp.shopping.buyer_consent';
export const ORDER = 'dev.ucp.shopping.order';
export const CART = 'dev.ucp.shopping.cart';
export const SEARCH = 'dev.ucp.shopping.catalog.search';
export const LOOKUP = 'dev.ucp.shopping.catalog.lookup';

export interface Capability {
  name: string;
  /** Its page and its schema at ucp.dev. */
  page: string;
  schema: string;
  parents?: string[];
}

export function offeredIn({ browsing, shoppingPages }: Version): Capability[] {
  const root = (name: string, page: string): Capability => ({
    name,
    page: shoppingPages + page,
    schema: page.replace('/', '_'),
  });
  return [
    root(CHECKOUT, 'checkout'),
    { name: FULFILLMENT, page: 'fulfillment', schema: 'fulfillment', parents: [CHECKOUT] },
    {
      name: DISCOUNT,
      page: 'discount',
      schema: 'discount',
      parents: browsing ? [CHECKOUT, CART] : [CHECKOUT],
    },
    { name: CONSENT, page: 'buyer-consent', schema: 'buyer_consent', parents: [CHECKOUT] },
    root(ORDER, 'order'),
    ...(browsing ? [root(CART, 'cart'), root(SEARCH, 'catalog/search'), root(LOOKUP, 'catalog/lookup')] : []),
  ];
}

/** `declared` holds the agent's versions of each capability. No extension of ours extends another. */
export function intersect(version: Version, declared: ReadonlyMap<string, string[]>): Capability[] {
  const shared = offeredIn(version).filter(({ name }) =>
    version.exactVersions ? declared.get(name)?.includes(version.name) : declared.has(name),
  );
  return shared.filter(({ parents }) => !parents || shared.some(({ name }) => parents.includes(name)));
}

/** One root capability with its extensions. */
export function relevantTo(root: string, capabilities: Capability[]): Capability[] {
  return capabilities.filter(({ name, parents }) => name === root || parents?.includes(root));
}

export function registryOf(
  version: Version,
  capabilities: Capability[],
  details: (capability: Capability) => object = () => ({}),
): object {
  const entryOf = (capability: Capability): object => ({ version: version.name, ...details(capability) });
  return version.registries
    ? Object.fromEntries(capabilities.map((capability) => [capability.name, [entryOf(capability)]]))
    : capabilities.map((capability) => ({ name: capability.name, ...entryOf(capability) }));
}

/** With the links and parents that a profile shows. */
export function advertisedRegistry(version: Version, capabilities: Capability[]): object {
  return registryOf(version, capabilities, ({ page, schema, parents }) => ({
    spec: `https://ucp.dev/${version.name}/specification/${page}`,
    schema: `https://ucp.dev/${version.name}/schemas/shopping/${schema}.json`,
    extends: parents?.length === 1 ? parents[0] : parents,
  }));
}

/** What one request was agreed to be served under. */
export interface Terms {
  version: Version;
  /** Those that both sides have and that bear on the operation. */
  capabilities: Capability[];
}

export function has({ capabilities }: Pick<Terms, 'capabilities'>, name: string): boolean {
  return capabilities.some((capability) => capability.name === name);
}

/** The `ucp` member of an answer. */
export function envelopeOf({ version, capabilities }: Terms, status = 'success'): object {
  return {
    version: version.name,
    status: version.errorEnvelope ? status : undefined,
    capabilities: registryOf(version, capabilities),
  };
}

import { UCP_VERSIONS } from '../../src/access/ucp-settings.ts';

export type VersionName = (typeof UCP_VERSIONS)[number];

/** Everything in which the versions differ. The rest of api/ucp asks this, and never compares dates. */
export interface Version {
  name: VersionName;
  /** Capabilities, services and payment handlers are maps by name. Before, they were lists. */
  registries: boolean;
  /** The caller must name the currency, and an instrument is a card whose brand and digits are its own fields. */
  firstRequestShape: boolean;
  /** Operations are also JSON-RPC methods of their own, beside `tools/call`. */
  bareRpcMethods: boolean;
  /** Over REST, an update repeats the checkout's id in its body. */
  idInUpdate: boolean;
  /** A name may be sent whole, as `full_name`. */
  fullNames: boolean;
  /** Agent and shop must share a version exactly, capability by capability. */
  exactVersions: boolean;
  /** A business failure is a result with `ucp.status: "error"`, and a protocol failure is `code` and `content`. */
  errorEnvelope: boolean;
  /** Discounts and refunds are negative, and orders have a currency and lines that can be removed. */
  signedAmounts: boolean;
  /** Carts, the catalog and reading an order. */
  browsing: boolean;
  signature: 'jws' | 'rfc9421';
  keysField: 'signing_keys' | 'keys';
  consent: 'booleans' | 'purposes';
  /** Destinations have a `type`, and an option's description is an object. */
  typedFulfillment: boolean;
  a2aExtension: string;
  restSchema: string;
  mcpSchema: string;
  /** The folder of ucp.dev's pages on checkout, cart, catalog and order. */
  shoppingPages: string;
}

const first: Version = {
  name: '2026-01-11',
  registries: false,
  firstRequestShape: true,
  bareRpcMethods: true,
  idInUpdate: true,
  fullNames: true,
  exactVersions: false,
  errorEnvelope: false,
  signedAmounts: false,
  browsing: false,
  signature: 'jws',
  keysField: 'signing_keys',
  consent: 'booleans',
  typedFulfillment: false,
  a2aExtension: 'https://ucp.dev/specification/reference?v=2026-01-11',
  restSchema: 'openapi.json',
  mcpSchema: 'openrpc.json',
  shoppingPages: '',
};

function after(before: Version, name: VersionName, changes: Partial<Version>): Version {
  return { ...before, name, a2aExtension: `https://ucp.dev/${name}/specification/reference`, ...changes };
}

const january = after(first, '2026-01-23', {
  registries: true,
  firstRequestShape: false,
  bareRpcMethods: false,
  fullNames: false,
});

const april = after(january, '2026-04-08', {
  idInUpdate: false,
  exactVersions: true,
  errorEnvelope: true,
  signedAmounts: true,
  browsing: true,
  signature: 'rfc9421',
  restSchema: 'rest.openapi.json',
  mcpSchema: 'mcp.openrpc.json',
});

const august = after(april, '2026-08-25', {
  keysField: 'keys',
  consent: 'purposes',
  typedFulfillment: true,
  shoppingPages: 'shopping/',
});

/** Oldest first. */
export const VERSIONS = [first, january, april, august];

export function findVersion(name: string): Version | undefined {
  return VERSIONS.find((version) => version.name === name);
}

export function versionNamed(name: string): Version {
  const version = findVersion(name);
  if (!version) throw new Error(`${name} is not one of ${UCP_VERSIONS.join(', ')}`);
  return version;
}

/** An agent is served in its own version. A January endpoint also serves any date that is not after its own. */
export function versionFor(agentVersion: string, endpoint: Version): Version | undefined {
  const isOlder = !endpoint.exactVersions && Date.parse(agentVersion) <= Date.parse(endpoint.name);
  return findVersion(agentVersion) ?? (isOlder ? endpoint : undefined);
}

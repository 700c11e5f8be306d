import type { Shop } from '../../src/config/shop.ts';
import { advertisedRegistry, CHECKOUT, offeredIn, relevantTo } from '../ucp/capabilities.ts';
import { pathOf } from '../ucp/discovery.ts';
import type { Version } from '../ucp/versions.ts';
import { ACTIONS } from './actions.ts';

/** One card for A2A 1.0 and for 0.3, which UCP's examples use. Each ignores the other's fields. */
export function agentCardOf(shop: Shop, version: Version): object {
  const url = `${shop.publicUrl}${pathOf(version)}/a2a`;
  const capabilities = advertisedRegistry(version, relevantTo(CHECKOUT, offeredIn(version)));
  return {
    name: shop.name,
    description: `Checkout at ${shop.name}. It reads data parts that name an action, not natural language.`,
    version: version.name,
    supportedInterfaces: ['1.0', '0.3'].map((protocolVersion) => ({
      url,
      protocolBinding: 'JSONRPC',
      protocolVersion,
    })),
    url,
    preferredTransport: 'JSONRPC',
    protocolVersion: '0.3.0',
    capabilities: {
      streaming: false,
      pushNotifications: false,
      extensions: [{ uri: version.a2aExtension, description: 'UCP checkout', params: { capabilities } }],
    },
    securitySchemes: {
      key: { type: 'http', scheme: 'bearer', httpAuthSecurityScheme: { scheme: 'bearer' } },
    },
    defaultInputModes: ['application/json'],
    defaultOutputModes: ['application/json'],
    skills: [...ACTIONS].map(([id, { description }]) => ({
      id,
      name: id,
      description,
      tags: ['ucp', 'checkout'],
    })),
  };
}

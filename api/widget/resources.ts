import { createHash } from 'node:crypto';
import type { ReadResourceResult, Resource } from '@modelcontextprotocol/server';
import type { Shop } from '../../src/config/shop.ts';
import { type Bridge, type Bundle, widgetDocument } from '../../src/widget/document.ts';
import { RpcError } from '../json-rpc.ts';

const RESOURCE_NOT_FOUND = -32002;
const URI = /^ui:\/\/evertill\/shop-[0-9a-f]+\.(mcp-apps|openai)\.html$/;

const MIME_TYPES: Record<Bridge, string> = {
  'mcp-apps': 'text/html;profile=mcp-app',
  openai: 'text/html+skybridge',
};

/** The widget as MCP resources, one for each bridge. */
export class WidgetResources {
  private readonly documents: Record<Bridge, string>;
  private readonly version: string;
  private readonly meta: Record<string, unknown>;

  constructor(
    private readonly shop: Shop,
    bundle: Bundle,
  ) {
    const { imageHosts, paymentHosts, openaiDomain } = shop.widget;
    this.documents = {
      'mcp-apps': widgetDocument(shop, bundle, 'mcp-apps'),
      openai: widgetDocument(shop, bundle, 'openai'),
    };
    this.meta = {
      ui: { csp: { connectDomains: [], resourceDomains: imageHosts }, prefersBorder: true },
      'openai/widgetCSP': {
        connect_domains: [],
        resource_domains: imageHosts,
        redirect_domains: [new URL(shop.publicUrl).origin, ...paymentHosts],
      },
      'openai/widgetPrefersBorder': true,
      'openai/widgetDescription': 'Shows products and the cart. The buyer can search and check out in it.',
      'openai/widgetDomain': openaiDomain,
    };
    const content = this.documents.openai + JSON.stringify(this.meta);
    this.version = createHash('sha256').update(content).digest('hex').slice(0, 12);
  }

  /** Hosts cache a resource by its URI, so the URI changes with the content. */
  uriOf(bridge: Bridge): string {
    return `ui://evertill/shop-${this.version}.${bridge}.html`;
  }

  list(): Resource[] {
    return (Object.keys(MIME_TYPES) as Bridge[]).map((bridge) => ({
      uri: this.uriOf(bridge),
      name: `shop-${bridge}`,
      title: this.shop.name,
      description: "The shop's widget: search, products, the cart and checkout.",
      mimeType: MIME_TYPES[bridge],
      _meta: this.meta,
    }));
  }

  /** An old conversation asks for an earlier version, and gets today's. */
  read(uri: string): ReadResourceResult {
    const bridge = URI.exec(uri)?.[1] as Bridge | undefined;
    if (!bridge) throw new RpcError(RESOURCE_NOT_FOUND, 'There is no such resource. Ask resources/list.');
    return {
      contents: [{ uri, mimeType: MIME_TYPES[bridge], text: this.documents[bridge], _meta: this.meta }],
    };
  }
}

import Router from '@koa/router';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { FENCE_RULE } from '../../src/agents/fence.ts';
import { randomId } from '../../src/secrets/tokens.ts';
import type { Handoff, ShopperSession } from '../../src/storefront/backend.ts';
import { SHOPPING_SCOPE, type ShoppingTool, shoppingTools } from '../../src/storefront/tools.ts';
import type { Api } from '../context.ts';
import { admitShopper } from './shopping-session.ts';
import { listed, resultOf } from './tool-results.ts';
import { type McpEndpoint, mcpEndpoint, type McpTool } from './transport.ts';

/** What a user interface adds to the shopping tools. */
export interface ShoppingExtension {
  /** Tools for MCP alone. `asMcpTool` makes one from a `shoppingTool`. */
  tools?: McpTool<ShopperSession>[];
  /** A tool's `_meta` in `tools/list`, by its name. */
  metaOf?(toolName: string): Record<string, unknown> | undefined;
  resources?: McpEndpoint<ShopperSession>['resources'];
}

export function shoppingRouter(endpoint: McpEndpoint<ShopperSession>): Router {
  return new Router().all('/mcp', mcpEndpoint(endpoint));
}

export function shoppingEndpoint(api: Api, extension: ShoppingExtension): McpEndpoint<ShopperSession> {
  const tools = [...shoppingTools.map((tool) => asMcpTool(api, tool)), ...(extension.tools ?? [])];
  return {
    name: api.shop.name,
    instructions: `Search, choose a variant, fill the cart, then call checkout: the buyer pays at the link that it shows them. Amounts are in major units. ${FENCE_RULE}`,
    publicUrl: api.shop.publicUrl,
    admit: (ctx) => admitShopper(api, ctx),
    tools: tools.map((tool) => ({ ...tool, _meta: extension.metaOf?.(tool.name) ?? tool._meta })),
    resources: extension.resources,
  };
}

export function asMcpTool(api: Api, tool: ShoppingTool): McpTool<ShopperSession> {
  return {
    ...listed(tool),
    async call(args, session) {
      const handoffs: Handoff[] = [];
      const outcome = await api.toolbox.call(tool, args, {
        services: api,
        caller: session.id,
        scopes: [SHOPPING_SCOPE],
        session,
        handOff: (links) => void handoffs.push(...links),
      });
      // The tool has run, so its answer must get out. The events wait for the next call.
      const events = await api.storefront.takeEvents(session, randomId('turn')).catch((err: unknown) => {
        api.log.error({ err }, 'could not read the events of a shopping session');
        return [];
      });
      const result = resultOf(outcome, events.length > 0 ? { events } : {});
      return handoffs.length > 0 ? withHandoffs(result, handoffs) : result;
    },
  };
}

/** `_meta` is for a widget. A host without one shows the text that is addressed to the user. */
function withHandoffs(result: CallToolResult, handoffs: Handoff[]): CallToolResult {
  const links = handoffs.map(({ url, seller }) => ({
    type: 'text' as const,
    text: seller ? `Pay ${JSON.stringify(seller)} at ${url}` : `Pay at ${url}`,
    annotations: { audience: ['user' as const] },
  }));
  return { ...result, content: [...result.content, ...links], _meta: { 'evertill/handoffs': handoffs } };
}

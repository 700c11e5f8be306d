import { getLoyaltyPoints } from '../../src/loyalty/tool.ts';
import type { Api } from '../context.ts';
import { asMcpTool, type ShoppingExtension } from '../mcp/shopping.ts';
import { builtBundle } from './built.ts';
import { WidgetResources } from './resources.ts';
import { widgetTools } from './tools.ts';

/** A model's call of one of these shows the widget. */
const OPENERS = ['search_products', 'get_product_details', 'get_cart', 'checkout'];
const ALSO_CALLED = [
  'add_to_cart',
  'update_cart_item',
  'remove_from_cart',
  'get_recommendations',
  getLoyaltyPoints.name,
];

/** Adds the widget to the shopping tools, in the words of the MCP Apps standard and of OpenAI's Apps SDK. */
export function widgetExtension(api: Api): ShoppingExtension {
  const resources = new WidgetResources(api.shop, builtBundle('widget'));
  const own = widgetTools(api);
  const callable = { 'openai/widgetAccessible': true };
  return {
    tools: [getLoyaltyPoints, ...own].map((tool) => asMcpTool(api, tool)),
    metaOf(name) {
      if (own.some((tool) => tool.name === name))
        return { ui: { visibility: ['app'] }, 'openai/visibility': 'private', ...callable };
      if (ALSO_CALLED.includes(name)) return callable;
      if (!OPENERS.includes(name)) return { ui: { visibility: ['model'] } };
      const ui = { resourceUri: resources.uriOf('mcp-apps') };
      return { ui, 'openai/outputTemplate': resources.uriOf('openai'), ...callable };
    },
    resources,
  };
}

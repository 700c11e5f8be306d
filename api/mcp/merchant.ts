import Router from '@koa/router';
import type { Operator } from '../../src/access/operator.ts';
import { FENCE_RULE } from '../../src/agents/fence.ts';
import { merchantContext } from '../../src/merchant/tool.ts';
import { MERCHANT_RULES, merchantToolsOf } from '../../src/merchant/tools.ts';
import { identifyOperator } from '../authentication.ts';
import type { Api } from '../context.ts';
import { listed, resultOf } from './tool-results.ts';
import { mcpEndpoint } from './transport.ts';

/** Every message carries the operator's key, so a revoked key ends its sessions at once. */
export function merchantRouter(api: Api): Router {
  const endpoint = mcpEndpoint<Operator>({
    name: `${api.shop.name} (merchant)`,
    instructions: `${MERCHANT_RULES} ${FENCE_RULE}`,
    publicUrl: api.shop.publicUrl,
    admit: (ctx) => identifyOperator(api, ctx),
    tools: merchantToolsOf(api.merchant.backend).map((tool) => ({
      ...listed(tool),
      call: async (args, operator) =>
        resultOf(await api.toolbox.call(tool, args, merchantContext(api, operator))),
    })),
  });
  return new Router().all('/mcp/merchant', endpoint);
}

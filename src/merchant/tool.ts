import { z } from 'zod';
import type { Operator } from '../access/operator.ts';
import { permits, type Scope, SCOPES } from '../access/scopes.ts';
import type { Tool, ToolContext } from '../agents/tools/tool.ts';
import type { Services } from '../services.ts';
import type { MerchantBackend, MerchantSession } from './backend.ts';

export interface MerchantToolContext extends ToolContext {
  session: MerchantSession;
}

export type MerchantTool = Tool<unknown, unknown, MerchantToolContext>;

/** The tools can do what the operator's own key can, and no more. */
export function merchantContext(services: Services, operator: Operator): MerchantToolContext {
  return {
    services,
    caller: operator.id,
    scopes: SCOPES.filter((scope) => permits(operator.scopes, scope)),
    session: services.merchant.sessionOf(operator),
  };
}

/** Every answer names the currency of its amounts. A tool reads unless it says otherwise. */
export function merchantTool<Input, Shape extends z.ZodRawShape>(tool: {
  name: string;
  description: string;
  scope: Scope;
  input: z.ZodType<Input>;
  output: Shape;
  effect?: Tool['effect'];
  run(
    input: Input,
    backend: MerchantBackend,
    context: MerchantToolContext,
  ): Promise<z.output<z.ZodObject<Shape>>>;
}): MerchantTool {
  return {
    effect: 'read',
    ...tool,
    output: z.object({ currency: z.string(), ...tool.output }),
    async run(input, context) {
      const { shop, merchant } = context.services;
      return { currency: shop.currency, ...(await tool.run(input as Input, merchant.backend, context)) };
    },
  };
}

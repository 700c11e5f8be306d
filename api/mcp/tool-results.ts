import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/server';
import { fence, fenceable } from '../../src/agents/fence.ts';
import { specOf, type Tool } from '../../src/agents/tools/tool.ts';
import type { ToolOutcome } from '../../src/agents/tools/toolbox.ts';

/** One of the runtime's tools, as `tools/list` shows it. */
export function listed(tool: Pick<Tool, 'name' | 'description' | 'input' | 'effect'>): ListedTool {
  const { name, description, inputSchema } = specOf(tool);
  return {
    name,
    description,
    inputSchema: { ...inputSchema, type: 'object' },
    annotations: {
      readOnlyHint: tool.effect === 'read',
      idempotentHint: tool.effect !== 'write',
      destructiveHint: false,
      openWorldHint: false,
    },
  };
}

/** Hosts give a model either form, so neither holds an invisible character. A refusal is a result, for the model to mend. */
export function resultOf(outcome: ToolOutcome, more: object = {}): CallToolResult {
  if (outcome.kind !== 'ok')
    return { isError: true, content: [{ type: 'text', text: fence({ error: outcome.text, ...more }) }] };
  const output = { ...more, ...(outcome.output as object) };
  return {
    structuredContent: JSON.parse(fenceable(output)) as Record<string, unknown>,
    content: [{ type: 'text', text: fence(output) }],
  };
}

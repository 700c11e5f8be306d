import { z } from 'zod';
import type { Services } from '../../services.ts';
import type { JsonSchema, ToolSpec } from '../models/chat.ts';

/** Who is calling. The host sets it, and no argument of a tool can. Extend it to bind a session. */
export interface ToolContext {
  services: Services;
  /** Named in the audit log: a run, a session or an operator. Never a credential. */
  caller: string;
  scopes: readonly string[];
  /** The same when a crash repeats a call. A tool that writes uses it to write once. */
  callId?: string;
}

/** The only way from an agent to data. The same definition serves a model and an MCP client. */
export interface Tool<Input = unknown, Output = unknown, Context extends ToolContext = ToolContext> {
  name: string;
  description: string;
  /** What a caller must hold, such as `catalog:read`. */
  scope: string;
  input: z.ZodType<Input>;
  /** Fields that it does not name are dropped. */
  output: z.ZodType<Output>;
  /** Only reads and idempotent writes are tried again. A `write` is tried once. */
  effect: 'read' | 'idempotent_write' | 'write';
  run(input: Input, context: Context): Promise<Output>;
}

/** Thrown by a tool that turns a call down. Its message goes to the caller, and it is no fault of the tool. */
export class ToolRefusal extends Error {
  override name = 'ToolRefusal';
}

export function defineTool<Input, Output, Context extends ToolContext = ToolContext>(
  tool: Tool<Input, Output, Context>,
): Tool<Input, Output, Context> {
  return tool;
}

export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema, ...body } = z.toJSONSchema(schema, { io: 'input' });
  return body;
}

/** A tool as a model and MCP's `tools/list` are told of it. */
export function specOf({ name, description, input }: Pick<Tool, 'name' | 'description' | 'input'>): ToolSpec {
  return { name, description, inputSchema: jsonSchemaOf(input) };
}

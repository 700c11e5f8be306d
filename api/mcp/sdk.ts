import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
  type ReadResourceResult,
  type Resource,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';

export type McpServer = Server;

export interface McpResources {
  list(): Resource[];
  read(uri: string): ReadResourceResult;
}

// Left to itself, every server would build a validator of its own, which takes milliseconds.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** A server for one message: the SDK ties a server to a single transport, and a stateless transport to one request. */
export function serverWith(
  { name, instructions, resources }: { name: string; instructions?: string; resources?: McpResources },
  tools: Tool[],
  call: (name: string, args: Record<string, unknown>, meta?: object) => Promise<CallToolResult>,
): McpServer {
  const server = new Server(
    { name, version: '1' },
    { capabilities: { tools: {} }, instructions, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    call(params.name, params.arguments ?? {}, params._meta),
  );
  if (resources) addResources(server, resources);
  return server;
}

function addResources(server: McpServer, resources: McpResources): void {
  server.registerCapabilities({ resources: {} });
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: resources.list() }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params }) => resources.read(params.uri));
}

export async function exchange(server: McpServer, message: unknown, version: string): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  // The body is parsed already and the answer is always JSON, so a client need not accept event streams.
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    ...(version && { 'mcp-protocol-version': version }),
  };
  const request = new Request('http://localhost/', { method: 'POST', headers });
  return transport.handleRequest(request, { parsedBody: message });
}

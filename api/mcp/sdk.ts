import {
  type CallToolResult,
  type ReadResourceResult,
  type Resource,
  Server,
  type Tool,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';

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
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', ({ params }) =>
    call(params.name, params.arguments ?? {}, params._meta),
  );
  if (resources) addResources(server, resources);
  return server;
}

function addResources(server: McpServer, resources: McpResources): void {
  server.registerCapabilities({ resources: {} });
  server.setRequestHandler('resources/list', () => ({ resources: resources.list() }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', ({ params }) => resources.read(params.uri));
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

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { McpServer, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Json } from '../support/shop.ts';

const TOKEN = 'loomi-session';
const customer_id = z.string().regex(/^[0-9a-f]{24}$/);

interface Customer {
  properties: object;
  churn?: number;
  events?: string[];
}

/**
 * Loomi Connect on loopback, on the MCP SDK's own server. The search, the internal ids and the envelope of an answer
 * follow Bloomreach's tool reference. What lies inside the other tools' `data` is assumed.
 */
export async function startLoomi() {
  const customers: (Customer & { id: string; email: string })[] = [];
  const about = (read: (customer: Customer) => unknown) => (input: Json) => {
    const customer = customers.find(({ id }) => id === input.customer_id);
    return customer
      ? { success: true, data: read(customer) }
      : { success: false, data: null, error: 'Not found' };
  };
  const tools: Record<string, [z.ZodRawShape, (input: Json) => object]> = {
    list_customers: [
      { query: z.string().optional(), count: z.int().optional() },
      ({ query = '' }) => {
        const found = customers.filter(({ email }) => email.includes(query));
        return {
          data: found.map(({ id, email }) => ({ id, ids: { registered: loomi.masks ? '******' : email } })),
          matched: found.length,
          matched_exactly: found.filter(({ email }) => email === query).length,
        };
      },
    ],
    get_customer_properties: [{ customer_id }, about(({ properties }) => ({ properties }))],
    get_customer_prediction_score: [
      { customer_id, prediction_id: z.literal('churn-1') },
      about(({ churn = null }) => ({ score: churn })),
    ],
    list_customer_events: [
      { customer_id, limit: z.int().optional() },
      about(({ events = [] }) => events.map((type) => ({ type, properties: {} }))),
    ],
    execute_analytics: [{ funnel: z.string() }, () => ({ success: true, data: { conversion_rate: 0.04 } })],
    get_api_trigger: [
      { trigger_id: z.string() },
      ({ trigger_id }) => ({ success: true, data: { id: trigger_id } }),
    ],
  };

  const server = createServer(async (request, response) => {
    if (loomi.hangs) return;
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return void response.writeHead(401).end();
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const mcp = new McpServer({ name: 'loomi-stand-in', version: '1' });
    for (const [name, [shape, answer]] of Object.entries(tools)) {
      const inputSchema = z.strictObject({ project_id: z.literal('project-1'), ...shape });
      mcp.registerTool(name, { inputSchema }, (input) => {
        loomi.calls.push({ name, at: Date.now() });
        return { content: [{ type: 'text', text: JSON.stringify(answer(input)) }] };
      });
    }
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await mcp.connect(transport);
    const sent = new Request(loomi.settings.url, { method: 'POST', headers: request.headers });
    const answer = await transport.handleRequest(sent, { parsedBody: await json(request) });
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const loomi = {
    /** For `risk.loomi` in shop.yaml. */
    settings: {
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
      projectId: 'project-1',
      churnPredictionId: 'churn-1',
      analytics: { funnel: 'checkout' },
      triggerId: 'trigger-1',
    },
    token: TOKEN,
    calls: [] as { name: string; at: number }[],
    hangs: false,
    /** As for a session without the right to personal data. */
    masks: false,
    add: (email: string, customer: Customer) =>
      customers.push({ ...customer, email, id: randomBytes(12).toString('hex') }),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return loomi;
}

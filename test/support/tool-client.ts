import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SignJWT } from 'jose';
import { SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import type { Json } from './shop.ts';

export const CUSTOMER_SECRET = 'a-test-secret-for-customer-tokens-0123456789';

export function customerToken(customerId: string, expires = '5m', secret = CUSTOMER_SECRET) {
  const token = new SignJWT().setProtectedHeader({ alg: 'HS256' }).setSubject(customerId);
  return token.setExpirationTime(expires).sign(Buffer.from(secret));
}

/** The official MCP client, in a session of its own. */
export class ToolClient {
  readonly client = new Client({ name: 'test', version: '1' });
  transport!: StreamableHTTPClientTransport;

  static async connect(url: string, key: string, more: { token?: string; sessionId?: string } = {}) {
    const tools = new ToolClient();
    const headers = {
      Authorization: `Bearer ${key}`,
      ...(more.token && { 'Evertill-Customer-Token': more.token }),
    };
    tools.transport = new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers },
      sessionId: more.sessionId,
    });
    await tools.client.connect(tools.transport);
    return tools;
  }

  result(name: string, args: object = {}, _meta?: Record<string, unknown>): Promise<Json> {
    return this.client.callTool({ name, arguments: { ...args }, _meta });
  }

  /** The answer of a call that must succeed. */
  async call(name: string, args: object = {}): Promise<Json> {
    const result = await this.result(name, args);
    if (result.isError) throw new Error(`${name} was refused: ${result.content[0].text}`);
    return result.structuredContent;
  }

  /** The words of a call that must be refused. */
  async refusal(name: string, args: object = {}): Promise<string> {
    const result = await this.result(name, args);
    if (!result.isError) throw new Error(`${name} was not refused: ${result.content[0].text}`);
    return JSON.parse(result.content[0].text.replace(/<\/?data>/g, '')).error;
  }

  async add(productId: string, quantity = 1) {
    await this.call('get_product_details', { product_id: productId });
    return (await this.call('add_to_cart', { product_id: productId, quantity })).cart;
  }

  async handoff(): Promise<string> {
    const result = await this.result('checkout');
    if (result.isError) throw new Error(`checkout was refused: ${result.content[0].text}`);
    return result._meta['evertill/handoffs'][0].url;
  }

  /** Every variant that a model could reach from a family's id, and the longest answer on the way. */
  async variantsOf(productId: string): Promise<{ variants: Json[]; longest: number }> {
    const { structuredContent, content } = await this.result('get_product_details', {
      product_id: productId,
    });
    const { variants = [], parts = [] } = structuredContent.product;
    const found = { variants, longest: content[0].text.length };
    for (const part of parts) {
      const inner = await this.variantsOf(part.product_id);
      found.variants.push(...inner.variants);
      found.longest = Math.max(found.longest, inner.longest);
    }
    return found;
  }
}

/** Does what a buyer does on the pages behind a cart's link, and returns the checkout's id. */
export async function payAt(cartUrl: string, beforePaying?: () => Promise<unknown>) {
  const next = async (url: string, fields?: Record<string, string>) => {
    const form = fields && { method: 'POST', body: new URLSearchParams(fields) };
    const reply = await fetch(url, { ...form, redirect: 'manual' });
    const location = reply.headers.get('location');
    if (!location) throw new Error(`${url} answered ${reply.status}: ${await reply.text()}`);
    return location;
  };
  const checkoutUrl = await next(cartUrl, {});
  await next(`${checkoutUrl}/details`, DETAILS);
  await next(`${checkoutUrl}/delivery`, { option: 'standard' });
  const payLink = /\/pay\?total=\d+/.exec(await (await fetch(checkoutUrl)).text());
  await beforePaying?.();
  await next(await next(await next(`${checkoutUrl}${payLink}`), { number: SANDBOX_CARDS.approved }));
  return checkoutUrl.split('/').at(-2) as string;
}

const DETAILS = {
  email: 'buyer@example.com',
  name: 'Test Buyer',
  lineOne: '1 Example Street',
  city: 'Sacramento',
  region: 'CA',
  postalCode: '95814',
  country: 'US',
};

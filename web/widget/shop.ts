import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Handoff } from '../../src/storefront/backend.ts';
import type { FittedDetails } from '../../src/storefront/details.ts';
import type { AppEvent, CartRecord, Recommendation, SearchPage } from '../../src/storefront/records.ts';
import type { Progress } from '../../src/widget/progress.ts';
import type { Fields, Host } from './hosts/host.ts';

export type CartTool = 'add_to_cart' | 'update_cart_item' | 'remove_from_cart';

interface Outputs extends Record<CartTool | 'get_cart', { cart: CartRecord }> {
  search_products: SearchPage;
  get_product_details: { product: FittedDetails };
  get_recommendations: { recommendations: Recommendation[] };
  get_loyalty_points: { points: number };
  start_checkout: { checkout_id?: string };
  get_checkout_progress: Progress;
  note_recommendation_click: { counted: boolean };
}

export type ToolName = keyof Outputs;
export type Answer<Name extends ToolName> = Outputs[Name] & { handoffs: Handoff[] };

/** The shop said no, and why. Any other error leaves it unknown whether the call took effect. */
export class Refusal extends Error {}

/** The shop's tools, as the widget calls them through its host. */
export class Shop {
  private readonly news: string[] = [];

  constructor(readonly host: Host) {}

  async call<Name extends ToolName>(name: Name, args: Fields = {}): Promise<Answer<Name>> {
    const result = await this.host.callTool(name, args);
    const { error, events, ...output } = outputOf(result);
    if (events) this.passOn(events);
    if (error !== undefined) throw new Refusal(error);
    return { ...output, handoffs: result._meta?.['evertill/handoffs'] ?? [] } as Answer<Name>;
  }

  /** The shop tells each event once. One that reaches the widget would otherwise never reach the model. */
  private passOn(events: AppEvent[]): void {
    this.news.push(...events.map(({ text }) => text));
    this.host.tellModel(this.news.join('\n')).catch(console.warn);
  }
}

/** A refusal has no structured content, only its fenced text. */
function outputOf({ structuredContent, content }: CallToolResult): { error?: string; events?: AppEvent[] } {
  if (structuredContent) return structuredContent;
  const fenced = content[0]?.type === 'text' && /^<data>(.*)<\/data>$/s.exec(content[0].text)?.[1];
  if (!fenced) throw new Error("The host's answer is not the shop's.");
  return JSON.parse(fenced) as { error: string };
}

/** A refusal is written for a model: it has ids, and names the tool to call next. */
export function wordsFor(error: Error, product?: { product_id: string; title: string }): string {
  if (!(error instanceof Refusal)) return 'The shop did not answer. Try again in a moment.';
  const words = error.message.replace(/ (Call \w+_.* first\.|In stock: .*)$/s, '');
  return product && words.startsWith(product.product_id)
    ? product.title + words.slice(product.product_id.length)
    : words;
}

import { fenceable } from '../agents/fence.ts';
import { ToolRefusal } from '../agents/tools/tool.ts';
import type { Cart } from '../carts/cart.ts';
import type { Handoff, ShopperSession, StorefrontBackend } from './backend.ts';
import { customerIn } from './identity.ts';
import type { StorefrontServices } from './own-storefront.ts';
import type { AppEvent, CartRecord } from './records.ts';
import { SessionCarts } from './session-carts.ts';
import { changeSessionState, findSessionState } from './session-store.ts';

const MAX_SHOWN = 2000;
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export interface StorefrontOptions {
  backend: StorefrontBackend;
  /** Verifies the shop's signed tokens. */
  customerSecret?: string;
  /** Permits plain-HTTP handoff links on loopback. */
  allowLoopback: boolean;
}

/** What surrounds any `StorefrontBackend`: who the buyer is, what a session was shown and told, and where to pay. */
export class Storefront {
  readonly backend: StorefrontBackend;
  private readonly carts: SessionCarts;

  constructor(
    private readonly services: StorefrontServices,
    private readonly options: StorefrontOptions,
  ) {
    this.backend = options.backend;
    this.carts = new SessionCarts(services);
  }

  customerIn(token: string): Promise<string | undefined> {
    return customerIn(token, this.options.customerSecret);
  }

  /** The cart accepts only ids that the session has been shown. Nothing is written unless one is new. */
  async noteShown({ id }: ShopperSession, productIds: string[]): Promise<void> {
    const { database } = this.services;
    const known = new Set((await findSessionState(database.read, id)).shown);
    if (productIds.every((productId) => known.has(productId))) return;
    const latest = new Set(productIds);
    await changeSessionState(database, id, ({ shown }) => ({
      shown: [...shown.filter((each) => !latest.has(each)), ...latest].slice(-MAX_SHOWN),
    }));
  }

  /** The id as the backend spells it. A model saw it through the fence, which normalizes its characters. */
  async shownAs({ id }: ShopperSession, productId: string): Promise<string | undefined> {
    const { shown } = await findSessionState(this.services.database.read, id);
    if (shown.includes(productId)) return productId;
    const seen = fenceable(productId);
    return shown.find((each) => fenceable(each) === seen);
  }

  /** Each event goes to one turn. A turn that a crash repeats gets the same ones again. */
  async takeEvents(session: ShopperSession, turnId: string): Promise<AppEvent[]> {
    const { database } = this.services;
    const all = [...(await this.carts.events(session)), ...((await this.backend.getEvents?.(session)) ?? [])];
    if (all.length === 0) return [];
    let { told } = await findSessionState(database.read, session.id);
    if (all.some(({ id }) => !told[id])) {
      const claims = Object.fromEntries(all.map(({ id }) => [id, turnId]));
      ({ told } = await changeSessionState(database, session.id, (state) => ({
        told: { ...claims, ...state.told },
      })));
    }
    return all.filter(({ id }) => told[id] === turnId);
  }

  /** Evertill's own cart with the backend's lines: what its checkout workflow is opened from. */
  async cartToPay(session: ShopperSession, { lines }: CartRecord): Promise<Cart> {
    const items = lines.map(({ product_id: productId, quantity }) => ({ productId, quantity }));
    const cart = await this.carts.current(session);
    const isSame = JSON.stringify(cart?.request.items) === JSON.stringify(items);
    return cart && isSame ? cart : this.carts.change(session, () => items);
  }

  async handoffs(session: ShopperSession, cart: CartRecord): Promise<Handoff[]> {
    const handoffs = (await this.backend.checkoutHandoff?.(session)) ?? [
      { url: (await this.cartToPay(session, cart)).continueUrl },
    ];
    // With one seller's link left out, the buyer would take a part of the cart for the whole.
    if (handoffs.length === 0 || !handoffs.every(({ url }) => this.isSafe(url)))
      throw new ToolRefusal(
        'The shop has no https checkout link for this cart, so it cannot be paid for here.',
      );
    return handoffs.map(({ url, seller }) => ({ url: new URL(url).href, seller }));
  }

  private isSafe(link: string): boolean {
    if (!URL.canParse(link)) return false;
    const { protocol, hostname } = new URL(link);
    return (
      protocol === 'https:' ||
      (this.options.allowLoopback && protocol === 'http:' && LOOPBACK.includes(hostname))
    );
  }
}

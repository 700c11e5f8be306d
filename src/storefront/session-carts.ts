import type { Cart } from '../carts/cart.ts';
import { type CartResult, Carts } from '../carts/carts.ts';
import { ToolRefusal } from '../agents/tools/tool.ts';
import type { Item } from '../checkout/checkout.ts';
import { sum } from '../money/arithmetic.ts';
import { formatMoney } from '../money/currency.ts';
import { findOrder } from '../orders/order-store.ts';
import type { Order } from '../orders/order.ts';
import type { Services } from '../services.ts';
import type { ShopperSession } from './backend.ts';
import type { AppEvent } from './records.ts';
import { changeSessionState, findSessionState } from './session-store.ts';

/** Gives each shopping session one of Evertill's carts at a time. A cart that is paid for makes way for the next. */
export class SessionCarts {
  private readonly carts: Carts;

  constructor(
    private readonly services: Pick<Services, 'shop' | 'secret' | 'database' | 'links' | 'systems'>,
  ) {
    this.carts = new Carts(services);
  }

  /** Undefined until something is put in it. */
  async current(session: ShopperSession): Promise<Cart | undefined> {
    const { read } = this.services.database;
    const { cartId } = await findSessionState(read, session.id);
    const cart = cartId ? await this.carts.get({ id: cartId, caller: session.caller }) : undefined;
    const order = cart?.handover?.checkoutId ? await findOrder(read, cart.handover.checkoutId) : undefined;
    return cart && order ? this.open(session, cart.id, leftAfter(cart, order), [paymentEvent(order)]) : cart;
  }

  /** `change` runs inside the transaction. If it throws, the cart stays as it was. */
  async change(session: ShopperSession, change: (items: Item[]) => Item[], key?: string): Promise<Cart> {
    const { id } = (await this.current(session)) ?? (await this.openFirst(session));
    return cartIn(
      await this.carts.replace(
        { id, caller: session.caller },
        (request) => ({ ...request, items: change(request.items) }),
        { key, input: key },
      ),
    );
  }

  async events(session: ShopperSession): Promise<AppEvent[]> {
    await this.current(session);
    return (await findSessionState(this.services.database.read, session.id)).events;
  }

  private async openFirst(session: ShopperSession): Promise<Cart> {
    const { cartId: lapsed } = await findSessionState(this.services.database.read, session.id);
    const cart = lapsed ? await this.carts.get({ id: lapsed, caller: session.caller }) : undefined;
    return cart ?? this.open(session, lapsed, [], []);
  }

  /** Two processes at once derive the same key, and so open the same cart. */
  private async open(
    { id, caller, channel, customerId }: ShopperSession,
    previousId: string | undefined,
    items: Item[],
    events: AppEvent[],
  ): Promise<Cart> {
    const origin = { caller, protocol: channel, version: '1', customerId };
    const create = (some: Item[]): Promise<CartResult> =>
      this.carts.create(origin, { items: some }, { key: `${id}/${previousId ?? ''}`, input: id });
    const created = await create(items);
    // What was left over may have gone off sale, which must not keep the paid cart in place.
    const cart = cartIn(created.kind === 'refused' ? await create([]) : created);
    await changeSessionState(this.services.database, id, (state) =>
      state.cartId === previousId ? { cartId: cart.id, events: [...state.events, ...events] } : {},
    );
    return cart;
  }
}

function cartIn(result: CartResult): Cart {
  if (result.kind === 'ok') return result.cart;
  throw new ToolRefusal(result.kind === 'refused' ? result.refusal.text : 'The cart has expired. Try again.');
}

/** The buyer may have added to the cart while the payment page was open. */
function leftAfter({ request }: Cart, { checkout }: Order): Item[] {
  const bought = (id: string): number =>
    sum(checkout.quote.lines, (line) => (line.productId === id ? line.quantity : 0));
  return request.items
    .map(({ productId, quantity }) => ({ productId, quantity: quantity - bought(productId) }))
    .filter(({ quantity }) => quantity > 0);
}

function paymentEvent({ id, status, checkout: { quote } }: Order): AppEvent {
  const total = formatMoney(quote.totals.total, quote.currency);
  return {
    id,
    type: 'checkout_completed',
    text: `The buyer checked out for ${total}. Order ${id} is ${status}.`,
  };
}

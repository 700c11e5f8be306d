import type { JsonClient } from '../../src/client/http.ts';
import type { Intent } from '../../src/sandbox-psp/wire.ts';
import type { Received } from '../support/receiver.ts';
import type { Json, ShopClient } from '../support/shop.ts';
import type { Visit } from './buyers.ts';

export interface Books {
  payments: Intent[];
  orders: Json[];
  stock: Map<string, { initial: number; stock: number; reserved: number }>;
  webhooks: Received[];
  visits: Visit[];
  /** The amounts of the refunds that the admin API accepted, by order. */
  refundsAsked: Map<string, number>;
}

export async function everyPage<Item>(client: JsonClient, path: string) {
  const items: Item[] = [];
  for (let cursor = ''; cursor !== undefined;) {
    const { body } = await client.get<Json>(`${path}?limit=1000${cursor && `&cursor=${cursor}`}`);
    items.push(...body.data);
    cursor = body.next_cursor ?? undefined;
  }
  return items;
}

export async function readBooks(shop: ShopClient, initialStock: Map<string, number>) {
  const stock: Books['stock'] = new Map();
  for (const [id, initial] of initialStock) stock.set(id, { initial, ...(await shop.stockOf(id)) });
  const payments = await everyPage<Intent>(shop.buyer.psp, '/v1/payment_intents');
  return { stock, payments, orders: await everyPage<Json>(shop.admin, '/orders') };
}

const total = (amounts: { amount: number }[]) => amounts.reduce((sum, { amount }) => sum + amount, 0);

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string) {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return (key: string) => groups.get(key) ?? [];
}

/** Holds the PSP's ledger, the orders, the stock, the webhooks and what buyers were told against one another. */
export function audit(books: Books) {
  const faults: string[] = [];
  const check = (holds: unknown, fault: string, where: string) => holds || faults.push(`${fault}: ${where}`);
  const paymentsOf = groupBy(books.payments, (payment) => payment.checkout_session_id);
  const ordersOf = groupBy(books.orders, (order) => order.checkout_session_id);
  const taken = books.webhooks.filter(({ status }) => status === 200);
  const webhooksOf = groupBy(taken, ({ body }) => body.data?.checkout_session_id ?? body.checkout_id);

  for (const { id, checkout_session_id: checkoutId, status, amount_captured } of books.payments) {
    const hasOrder = ordersOf(checkoutId).some((order) => order.payment.id === id);
    check(hasOrder || amount_captured === 0, 'charge without order', id);
    check(hasOrder || !['authorized', 'requires_action'].includes(status), 'stranded authorization', id);
  }

  for (const { checkoutId, totalSeen, wasCompleted, wasCanceled } of books.visits) {
    const orders = ordersOf(checkoutId);
    check(
      paymentsOf(checkoutId).filter((each) => each.amount_captured > 0).length <= 1,
      'double charge',
      checkoutId,
    );
    check(orders.length <= 1, 'double order', checkoutId);
    check(!wasCompleted || orders.length > 0, 'lost order', checkoutId);
    check(!wasCanceled || orders.length === 0, 'order after cancel', checkoutId);
    check(
      orders.every((order) => order.total === totalSeen),
      'total not seen by the buyer',
      checkoutId,
    );
  }

  for (const order of books.orders) {
    const payment = paymentsOf(order.checkout_session_id).find(({ id }) => id === order.payment.id);
    const refunded = total(payment?.refunds ?? []);
    if (order.status === 'canceled') {
      check(
        payment?.status === 'voided' || payment?.status === 'refunded',
        'canceled but not repaid',
        order.id,
      );
    } else {
      check(payment?.amount_captured === order.total, 'order without payment', order.id);
      check(refunded === (books.refundsAsked.get(order.id) ?? 0), 'wrong refund', order.id);
    }
    // After a lost reply the PSP has moved the money, and the shop has yet to look it up.
    check(!['capturing', 'voiding'].includes(order.payment.status), 'payment still unsettled', order.id);
    check(refunded === order.payment.refunded, 'refunds differ from the PSP', order.id);
    if (order.protocol.startsWith('acp/')) checkAcpWebhooks(order, webhooksOf(order.checkout_session_id));
    else checkUcpWebhook(order, webhooksOf(order.checkout_session_id).at(-1)?.body);
  }

  /** Each of UCP's webhooks is the whole order, so the last one must be the order as it is. */
  function checkUcpWebhook(order: Json, last: Json) {
    if (!last) return check(false, 'missing webhook', order.id);
    const adjustments = (kind: string) => last.adjustments.filter(({ type }: Json) => type === kind);
    const refunds = adjustments('refund').map((refund: Json) => refund.totals?.[0] ?? refund);
    const isCanceled = adjustments('cancellation').length > 0;
    check(isCanceled === (order.status === 'canceled'), 'missing or misordered update', order.id);
    check(Math.abs(total(refunds)) === order.payment.refunded, 'refund not reported', order.id);
  }

  function checkAcpWebhooks(order: Json, received: Received[]) {
    const ids = received.map(({ headers }) => headers['request-id']);
    // Delivery is at least once, so a repeat is no fault.
    const events = received.filter((_, index) => ids.indexOf(ids[index]) === index).map(({ body }) => body);
    const last = events.at(-1)?.data;
    const expected = { confirmed: /created|confirmed/, delivered: /fulfilled/, canceled: /canceled/ }[
      order.status
    ];
    check(events[0]?.type === 'order_create', 'missing webhook', order.id);
    check((expected ?? /shipped/).test(last?.status), 'missing or misordered update', order.id);
    check(total(last?.refunds ?? []) === order.payment.refunded, 'refund not reported', order.id);
  }

  const lines = books.orders.flatMap((order) => (order.status === 'canceled' ? [] : order.lines));
  for (const [id, { initial, stock, reserved }] of books.stock) {
    const sold = lines.reduce((units, line) => units + (line.product_id === id ? line.quantity : 0), 0);
    check(
      stock === initial - sold && stock >= 0,
      'wrong stock',
      `${id} has ${stock} of ${initial}, with ${sold} sold`,
    );
    check(reserved === 0, 'stock still reserved', id);
  }
  return faults;
}

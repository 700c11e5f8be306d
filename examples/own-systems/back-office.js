// The shop's own data and rules, as they were before Evertill. A real one keeps them in a database.

export const products = new Map([
  ['kettle', { price: '42.50', stock: 20 }],
  ['teapot', { price: '28.00', stock: 5, mostPerOrder: 2 }],
]);

/** Every order that was taken or turned down, oldest first. */
export const orders = [];

const answersByKey = new Map();
const canceledIds = new Set();

/** In hundredths of a percent. Sample rates, not tax advice. */
const SALES_TAX = { CA: 725, NY: 400, TX: 625 };

export const hooks = {
  stock: ({ items }) => ({
    items: items.map(({ productId }) => {
      const { price, stock = 0 } = products.get(productId) ?? {};
      return { productId, price, stock };
    }),
  }),

  shipping({ destination, weightGrams }) {
    if (destination?.country !== 'US') return { options: [] };
    const airCents = 1200 + 300 * Math.ceil(weightGrams / 1000);
    return {
      options: [
        { id: 'ground', title: 'Ground', price: '4.99' },
        { id: 'air', title: 'Air', price: airCents, days: [1, 2] },
      ],
    };
  },

  tax({ destination, lines }) {
    if (!destination) return { needs: 'country' };
    if (destination.country === 'US' && !destination.region) return { needs: 'region' };
    const rate = (destination.country === 'US' && SALES_TAX[destination.region]) || 0;
    const taxOn = ({ amount, taxClass }) =>
      taxClass === 'exempt' ? 0 : Math.round((amount * rate) / 10_000);
    return { lines: lines.map(taxOn), shipping: 0 };
  },

  /** A call comes again whenever its answer was lost, so each key is acted on once. */
  orders({ action, order }, idempotencyKey) {
    if (!answersByKey.has(idempotencyKey))
      answersByKey.set(idempotencyKey, action === 'place' ? place(order) : cancel(order));
    return answersByKey.get(idempotencyKey);
  },
};

function place({ id, lines, totals }) {
  const reason = canceledIds.has(id) ? 'The order has been canceled' : objectionTo(lines);
  orders.push({ id, lines, total: totals.total, status: reason ? 'rejected' : 'open', reason });
  if (reason) return { status: 'rejected', reason };
  addStock(lines, -1);
  return { status: 'accepted' };
}

/** A cancellation can overtake its order, so it is remembered even when the order is unknown. */
function cancel({ id }) {
  canceledIds.add(id);
  const order = orders.find((each) => each.id === id && each.status === 'open');
  if (order) {
    order.status = 'canceled';
    addStock(order.lines, 1);
  }
  return { status: 'accepted' };
}

function objectionTo(lines) {
  const wanted = new Map();
  for (const { productId, quantity } of lines) wanted.set(productId, (wanted.get(productId) ?? 0) + quantity);
  for (const [productId, units] of wanted) {
    const { stock = 0, mostPerOrder = Infinity } = products.get(productId) ?? {};
    if (units > mostPerOrder) return `At most ${mostPerOrder} of ${productId} go in one order`;
    if (units > stock) return `Out of stock: ${productId}`;
  }
  return undefined;
}

function addStock(lines, sign) {
  for (const { productId, quantity } of lines) products.get(productId).stock += sign * quantity;
}

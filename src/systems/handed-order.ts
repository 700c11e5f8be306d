import type { Order } from '../orders/order.ts';
import type { HandedOrder } from './interfaces.ts';

/** Holds only what never changes, so that every try under one key has the same body. */
export function handedOrder({ id, checkout, payment, createdAt }: Order): HandedOrder {
  const { buyer, recipient, address, billingAddress } = checkout.request;
  const { currency, lines, totals, discounts, selectedOptionId } = checkout.quote;
  return {
    id,
    checkoutId: checkout.id,
    currency,
    lines: lines.map((line) => ({
      id: line.id,
      productId: line.productId,
      sku: line.sku,
      title: line.title,
      quantity: line.quantity,
      unitPrice: line.unitPrice,
      discount: line.promotion + line.discountShare,
      tax: line.tax,
      includedTax: line.includedTax,
    })),
    totals: {
      subtotal: totals.subtotal,
      discount: totals.promotion + totals.discount,
      shipping: totals.fulfillment,
      tax: totals.tax,
      includedTax: totals.includedTax,
      total: totals.total,
    },
    discountCodes: discounts.map(({ code }) => code),
    shippingOptionId: selectedOptionId,
    buyer,
    recipient,
    address,
    billingAddress,
    payment: { provider: payment.provider, id: payment.id },
    placedAt: new Date(createdAt).toISOString(),
  };
}

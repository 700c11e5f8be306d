import { type Checkout, isFinished } from '../src/checkout/checkout.ts';
import type { Services } from '../src/services.ts';

/** A checkout's `metadata`, for a protocol version that allows one. Each suggestion in it counts as an impression. */
export function showSuggestions({ suggestionTracking }: Services, checkout: Checkout): object | undefined {
  const { id, origin, status, suggestions = [] } = checkout;
  if (suggestions.length === 0 || isFinished(status)) return undefined;
  suggestionTracking.shown({ id, checkoutId: id, caller: origin.caller }, suggestions);
  return {
    suggestions: suggestions.map(({ productId, title, price, reason }) => ({
      id: productId,
      title,
      price,
      reason,
    })),
  };
}

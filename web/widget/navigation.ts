import { useSyncExternalStore } from 'react';
import type { Handoff } from '../../src/storefront/backend.ts';
import type { Fields } from './hosts/host.ts';

export type View =
  | { name: 'search'; question: Fields }
  | { name: 'product'; id: string; variantId?: string }
  | { name: 'cart' }
  | { name: 'payment'; checkoutId?: string; handoffs: Handoff[] };

export const BROWSE: View = { name: 'search', question: {} };

// A sandboxed frame has no history of its own.
let trail: View[] = [];
const listeners = new Set<() => void>();

function setTrail(next: View[]): void {
  trail = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Empty until the model's call has ended, or the buyer has gone somewhere. */
export function useTrail(): View[] {
  return useSyncExternalStore(subscribe, () => trail);
}

export function go(view: View): void {
  setTrail(view.name === 'search' ? [view] : [...trail, view]);
}

export function goBack(): void {
  setTrail(trail.length > 1 ? trail.slice(0, -1) : [BROWSE]);
}

/** Shows what the model asked for. The widget asks again, so that an old conversation shows today's prices. */
export function openOn(input: Fields, output: Fields): void {
  if (trail.length > 0) return;
  if (output.products) go({ name: 'search', question: input });
  else if (output.product) go({ name: 'product', id: String(input.product_id) });
  else go(output.cart ? { name: 'cart' } : BROWSE);
}

import type { Entry } from '../catalog/search/snapshot.ts';
import type { Evidence } from './model/retrieval.ts';

/** A sentence for the buyer that claims no more than the evidence shows. */
export function reasonFor(evidence: Evidence, entries: readonly Entry[]): string {
  switch (evidence.kind) {
    case 'bought_together':
      return `Customers have bought this with ${entries[evidence.anchor]?.title}`;
    case 'similar':
      return `Similar to ${entries[evidence.anchor]?.title}`;
    case 'bought_before':
      return 'You have bought this before';
    case 'popular':
      return 'One of the best sellers';
    case 'in_stock':
      return 'Also in stock';
  }
}

import type { Area, Scope } from '../../src/access/scopes.ts';
import type { AdminRoute } from './route.ts';

/** By a path's first segment. */
const AREAS: Record<string, Area> = {
  products: 'catalog',
  inventory: 'catalog',
  recommendations: 'catalog',
  checkouts: 'orders',
  orders: 'orders',
  order_feed: 'orders',
  order_export: 'orders',
  unknown_payments: 'orders',
  payment_tasks: 'orders',
  webhooks: 'orders',
  agents: 'agents',
  pauses: 'controls',
  changes: 'changes',
  conversations: 'changes',
  risk: 'risk',
  recovery: 'risk',
};

/** A route that nobody has placed in an area needs the widest scope. */
export function scopeOf({ scope, method, path }: Pick<AdminRoute, 'scope' | 'method' | 'path'>): Scope {
  const area = AREAS[path.split('/')[1] ?? ''];
  return scope ?? (area ? `${area}:${method === 'get' ? 'read' : 'write'}` : 'admin');
}

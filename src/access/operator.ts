import type { Scope } from './scopes.ts';

/** A person or a system that uses the admin API. Its keys change; its id, which the audit log names, stays. */
export interface Operator {
  id: string;
  name: string;
  scopes: Scope[];
  createdAt?: number;
  revokedAt?: number;
}

/** Whoever holds EVERTILL_OPERATOR_KEY. */
export const OWNER: Operator = { id: 'op_owner', name: 'Owner', scopes: ['admin'] };

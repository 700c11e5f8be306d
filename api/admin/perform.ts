import { validate } from '../../src/http/body.ts';
import { requireScope } from '../authentication.ts';
import type { Api } from '../context.ts';
import { audited } from './auditing.ts';
import type { AdminRequest, AdminRoute } from './route.ts';
import { scopeOf } from './scopes.ts';

export interface AdminCall extends Pick<AdminRequest<unknown>, 'operator' | 'id'> {
  /** Called once the operator is known to be allowed. */
  read(): Promise<Pick<AdminRequest<unknown>, 'input' | 'idempotencyKey' | 'upload'>>;
}

export function actionOf({ method, path }: AdminRoute): string {
  return `${method.toUpperCase()} ${path}`;
}

/** Runs a route for an operator, however they signed in: checks the scope and the input, and audits a write. */
export function perform(api: Api, route: AdminRoute, call: AdminCall): Promise<object> {
  const { operator, id } = call;
  const work = async (noteFields?: (input: unknown) => void): Promise<object> => {
    requireScope(operator, scopeOf(route));
    const { input: sent, ...rest } = await call.read();
    const input = validate(route.input, sent);
    noteFields?.(sent);
    return route.handle(api, { id, input, operator, ...rest });
  };
  return route.method === 'get'
    ? work()
    : audited(api, { operator, action: actionOf(route), target: id }, work);
}

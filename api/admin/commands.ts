import { HttpError } from '../../src/http/http-error.ts';
import type { OperatorCommand } from '../../src/orders/operator-commands.ts';
import type { Api } from '../context.ts';

/** Runs an operator's command in the settlement workflow. A refusal becomes a 409. */
export async function runOrRefuse(
  { settlements }: Api,
  checkoutId: string,
  command: OperatorCommand,
  idempotencyKey: string | undefined,
): Promise<void> {
  const result = await settlements.run(checkoutId, command, idempotencyKey);
  if (result.kind === 'refused') throw new HttpError(409, result.code, result.text);
}

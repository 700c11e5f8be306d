import { appendAuditEntry, type AuditEntry, finishAuditEntry } from '../../src/access/audit-store.ts';
import type { Operator } from '../../src/access/operator.ts';
import { MAX_PRODUCT_ID_LENGTH } from '../../src/catalog/product.ts';
import type { Api } from '../context.ts';
import { asHttpError } from '../errors.ts';

export interface Attempt {
  operator: Operator | undefined;
  action: string;
  target?: string;
}

/**
 * Records a write before it starts, so that none can happen unrecorded, and its outcome afterwards.
 * The work passes its input to `noteFields` once that has been validated.
 */
export async function audited<Result extends object>(
  { database, log }: Api,
  { operator, action, target }: Attempt,
  work: (noteFields: (input: unknown) => void) => Promise<Result>,
): Promise<Result> {
  const entry = await database.transaction((sql) =>
    appendAuditEntry(sql, {
      at: Date.now(),
      operator: operator && { id: operator.id, name: operator.name },
      action,
      target: loggable(target),
      outcome: 'started',
    }),
  );
  try {
    const result = await work((input) => void (entry.fields = fieldsOf(input)));
    Object.assign(entry, {
      outcome: 'done',
      target: entry.target ?? loggable((result as { id?: unknown }).id),
    });
    return result;
  } catch (error) {
    const { status, code } = asHttpError(error);
    Object.assign(entry, { outcome: status < 500 ? 'refused' : 'failed', code });
    throw error;
  } finally {
    // The write stands either way, so its caller must hear how it went.
    await database
      .transaction((sql) => finishAuditEntry(sql, entry))
      .catch((err: unknown) => log.error({ err, position: entry.position }, 'audit outcome not recorded'));
  }
}

/** People put email addresses and keys where ids belong. */
function loggable(id: unknown): string | undefined {
  if (typeof id !== 'string' || id === '') return undefined;
  return /@|^(ak|ok|whsec)_/.test(id) ? '(withheld)' : id.slice(0, MAX_PRODUCT_ID_LENGTH);
}

function fieldsOf(input: unknown): AuditEntry['fields'] {
  return Object.fromEntries(
    Object.entries(input ?? {}).map(([name, value]) => [
      name,
      typeof value === 'number' || typeof value === 'boolean' ? value : null,
    ]),
  );
}

import { UserError } from '../../errors.ts';

/** A fault that costs only its own row, which is skipped with this message as the reason. */
export class RowFault extends Error {
  override name = 'RowFault';
}

/** A fault that casts doubt on every row, so the whole file is refused. */
export function refusal(row: number, cause: string): UserError {
  return new UserError(`Row ${row}: ${cause}`);
}

/** A value from the file, fit for a message: short, and with control characters escaped. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
}

import assert from 'node:assert/strict';

/** One rule of a backend's contract. `check` rejects when it is broken, so any test runner can take it. */
export interface ContractRule {
  name: string;
  check(): Promise<void>;
}

export function rulesOf(checks: Record<string, () => Promise<void>>): ContractRule[] {
  return Object.entries(checks).map(([name, check]) => ({ name, check }));
}

/** A method may throw before it returns its promise. */
export function refuses(
  call: () => Promise<unknown>,
  kind: abstract new (...args: never[]) => Error,
): Promise<void> {
  return assert.rejects(async () => call(), kind as never);
}

export function lowest(rows: { price: string }[]): number {
  return Math.min(...rows.map(({ price }) => Number(price)));
}

/** Doubles with each failure up to a cap, with a tenth of jitter so that retries do not come in waves. */
export function backoffMs(failures: number, firstMs: number, capMs: number): number {
  return Math.round(Math.min(capMs, firstMs * 2 ** (failures - 1)) * (1 + Math.random() / 10));
}

/** What one pass over due work did, for the workflow's history. */
export interface Pass {
  steps: string[];
  /** How long until more is due. Absent when nothing is left. */
  waitMs?: number;
}

export function waitUntilFirst(dueTimes: number[]): number | undefined {
  return dueTimes.length === 0 ? undefined : Math.max(1, Math.min(...dueTimes) - Date.now());
}

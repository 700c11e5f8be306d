import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 4;

/** Long work awaits this often. It gives the event loop a turn every few milliseconds, and throws once stopped. */
export type Pace = () => Promise<void>;

export function paced(signal?: AbortSignal): Pace {
  let sliceStart = performance.now();
  return async () => {
    if (performance.now() - sliceStart >= SLICE_MS) {
      await nextTurn();
      sliceStart = performance.now();
    }
    signal?.throwIfAborted();
  };
}

export function* pagesOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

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

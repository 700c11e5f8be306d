import { once } from 'node:events';

export function stopRequested(): Promise<unknown> {
  const signals = ['SIGINT', 'SIGTERM'];
  // npm passes Ctrl-C on to a child that has already had it, and the second must not cut the shutdown short.
  for (const signal of signals) process.on(signal, () => undefined);
  return Promise.race(signals.map((signal) => once(process, signal)));
}

/** Waits for a clean stop, but not for ever. Cutting one short is safe: all of Evertill survives kill -9. */
export async function stopWithin(ms: number, stop: () => Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([stop(), new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}

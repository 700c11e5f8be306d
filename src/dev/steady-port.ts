import { randomInt } from 'node:crypto';
import getPort, { portNumbers } from 'get-port';

/**
 * A free port for a server that will listen later. It is below the range that the system hands out, from which
 * anything may take one meanwhile, as Temporal does for its own services.
 */
export function steadyPort(): Promise<number> {
  const from = randomInt(10_000, 30_000);
  return getPort({ host: '127.0.0.1', port: portNumbers(from, from + 100) });
}

import { circuitBreaker, type CircuitBreakerPolicy, ConsecutiveBreaker, type Policy } from 'cockatiel';

export const BREAKER_REST_MS = 5000;

/** Opens after three failures in a row, and lets one call through after a rest. */
export function newBreaker(failures: Policy): CircuitBreakerPolicy {
  return circuitBreaker(failures, { halfOpenAfter: BREAKER_REST_MS, breaker: new ConsecutiveBreaker(3) });
}

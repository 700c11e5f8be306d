import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { HttpError } from '../http/http-error.ts';
import type { Limits } from './settings.ts';

/** Counts each agent's requests. A process counts by itself, since a shared count would cost every request a write. */
export class Rates {
  private readonly common: RateLimiterMemory;
  private readonly own = new Map<string, RateLimiterMemory>();

  constructor(limits: Limits) {
    this.common = limiterOf(limits.rate);
    for (const [caller, { rate }] of Object.entries(limits.agents)) {
      if (rate) this.own.set(caller, limiterOf(rate));
    }
  }

  /** Call it only once the caller is proven, or a stranger could spend an agent's allowance. */
  async count(caller: string): Promise<void> {
    const limiter = this.own.get(caller) ?? this.common;
    await limiter.consume(caller).catch(({ msBeforeNext }: RateLimiterRes) => {
      const message = `This shop takes ${limiter.points} requests from you in ${limiter.duration} s. Wait, then send this one again.`;
      const retryAfterSeconds = Math.max(1, Math.ceil(msBeforeNext / 1000));
      throw new HttpError(429, 'rate_limited', message, { retryAfterSeconds });
    });
  }
}

function limiterOf({ requests, per }: Limits['rate']): RateLimiterMemory {
  return new RateLimiterMemory({ points: requests, duration: per / 1000 });
}

import type { Outbound } from '../http/outbound.ts';
import { hmacHex } from '../secrets/tokens.ts';
import type { Delivery } from './notice.ts';

/** A slow receiver can hold this many of a worker's activity slots, and no more. */
const MAX_IN_FLIGHT_PER_RECEIVER = 32;

export interface WebhookRequest {
  headers: Record<string, string>;
  body: string;
}

/** A webhook to the shop's own systems, with a signature for each secret. */
export function signedWith(secrets: readonly string[], event: object): WebhookRequest {
  const body = JSON.stringify(event);
  const now = Math.floor(Date.now() / 1000);
  const signatures = secrets.map((secret) => `v1=${hmacHex(secret, `${now}.${body}`)}`);
  return {
    headers: {
      'Content-Type': 'application/json',
      'Evertill-Signature': [`t=${now}`, ...signatures].join(','),
    },
    body,
  };
}

/** Makes one try at a webhook. */
export class WebhookSender {
  private readonly inFlight = new Map<string, number>();

  constructor(
    private readonly outbound: Outbound,
    private readonly timeoutMs: number,
  ) {}

  async send(url: string, write: () => Promise<WebhookRequest>): Promise<Delivery> {
    const busy = this.inFlight.get(url) ?? 0;
    if (busy >= MAX_IN_FLIGHT_PER_RECEIVER) return { kind: 'deferred' };
    this.inFlight.set(url, busy + 1);
    try {
      return await this.post(url, await write());
    } finally {
      const others = (this.inFlight.get(url) ?? 1) - 1;
      if (others === 0) this.inFlight.delete(url);
      else this.inFlight.set(url, others);
    }
  }

  private async post(url: string, request: WebhookRequest): Promise<Delivery> {
    const reply = await this.outbound.post(url, { ...request, timeoutMs: this.timeoutMs });
    if (reply.kind !== 'answered') return { kind: 'failed', reason: reply.reason };
    if (reply.status >= 200 && reply.status < 300) return { kind: 'delivered' };
    const retryAfterMs = Number(reply.headers['retry-after']) * 1000 || undefined;
    return { kind: 'failed', reason: `The receiver answered ${reply.status}`, retryAfterMs };
  }
}

import { z } from 'zod';
import type { Outbound } from '../http/outbound.ts';
import { randomId } from '../secrets/tokens.ts';
import { type AcpProduct, FEED_VERSION } from './acp-feed.ts';

const LIMITS = { timeoutMs: 30_000, maxBytes: 64 * 1024 };
const ABOUT_THE_BODY = [400, 413, 422];

const answerSchema = z
  .object({ id: z.string().min(1).max(256), accepted: z.boolean(), message: z.string() })
  .partial()
  .catch({});

export type Failure = {
  /** `refused` is about what was sent, and `failed` about the agent or the way to it. */
  kind: 'refused' | 'failed';
  reason: string;
  retryAfterMs?: number;
};

export type FeedReply = { kind: 'accepted'; id?: string } | Failure;

/** The feed API that an agent hosts. */
export class FeedApi {
  constructor(
    private readonly outbound: Outbound,
    private readonly url: string,
    private readonly token: string,
  ) {}

  create(country: string | undefined, key: string): Promise<FeedReply> {
    return this.send('POST', '/feeds', { target_country: country }, key);
  }

  /** An upsert can be repeated as it is, and an earlier key would make the agent skip a price that has come back. */
  upsert(feedId: string, products: AcpProduct[]): Promise<FeedReply> {
    return this.send(
      'PATCH',
      `/feeds/${encodeURIComponent(feedId)}/products`,
      { products },
      randomId('push'),
    );
  }

  private async send(method: string, path: string, body: object, key: string): Promise<FeedReply> {
    const headers = {
      Authorization: `Bearer ${this.token}`,
      'API-Version': FEED_VERSION,
      'Content-Type': 'application/json',
      'Idempotency-Key': key,
    };
    const reply = await this.outbound.call(
      this.url + path,
      { method, headers, body: JSON.stringify(body) },
      LIMITS,
    );
    if (reply.kind !== 'answered') return { kind: 'failed', reason: reply.reason };

    const { id, accepted, message } = answerSchema.parse(jsonIn(reply.body));
    const isSuccess = reply.status >= 200 && reply.status < 300;
    if (isSuccess && accepted !== false) return { kind: 'accepted', id };
    const said = isSuccess ? 'accepted: false' : reply.status;
    return {
      kind: ABOUT_THE_BODY.includes(reply.status) ? 'refused' : 'failed',
      reason: `The agent answered ${said}${message ? `: ${message.slice(0, 200)}` : ''}`,
      retryAfterMs: Number(reply.headers['retry-after']) * 1000 || undefined,
    };
  }
}

function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

import { z } from 'zod';
import type { Outbound } from '../http/outbound.ts';
import type { Delivery } from '../notices/notice.ts';
import type { BloomreachSettings } from './settings.ts';

const MAX_ANSWER_BYTES = 64 * 1024;
/** A Bloomreach that hangs can hold this many of the activity slots that payments need too. */
const MAX_IN_FLIGHT = 16;

/** A `failed` write is tried again, and a `refused` one is not. */
export type Sending = Delivery | { kind: 'refused'; reason: string };

export interface CustomerWrite {
  email: string;
  properties: object;
  event: { type: string; properties: object };
  at: number;
}

/** Writes to Bloomreach Engagement's tracking API. It tries once, and retries are the caller's job. */
export class Bloomreach {
  private inFlight = 0;

  constructor(
    private readonly outbound: Outbound,
    private readonly settings: BloomreachSettings,
    private readonly key: { id: string; secret: string },
  ) {}

  async write(write: CustomerWrite): Promise<Sending> {
    if (this.inFlight >= MAX_IN_FLIGHT) return { kind: 'deferred' };
    this.inFlight++;
    return this.send(write).finally(() => this.inFlight--);
  }

  /** The event goes last, since it sets off a scenario and a repeat of it may not be dropped. */
  private async send({ email, properties, event, at }: CustomerWrite): Promise<Sending> {
    const customer_ids = { [this.settings.idName]: email };
    const timestamp = Math.floor(at / 1000);
    const updated = await this.post('customers', { customer_ids, properties, update_timestamp: timestamp });
    if (updated.kind !== 'delivered') return updated;
    return this.post('customers/events', {
      customer_ids,
      event_type: event.type,
      properties: event.properties,
      timestamp,
    });
  }

  private async post(path: string, body: object): Promise<Sending> {
    const { url, projectToken, timeout } = this.settings;
    const credentials = Buffer.from(`${this.key.id}:${this.key.secret}`).toString('base64');
    const reply = await this.outbound.call(
      new URL(`/track/v2/projects/${projectToken}/${path}`, url).href,
      {
        method: 'POST',
        headers: { authorization: `Basic ${credentials}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
      },
      { timeoutMs: timeout, maxBytes: MAX_ANSWER_BYTES },
    );
    if (reply.kind !== 'answered')
      return { kind: 'failed', reason: `Bloomreach gave no answer: ${reply.reason}` };
    const { status } = reply;
    if (status >= 500 || status === 429 || status === 408)
      return { kind: 'failed', reason: `Bloomreach answered ${status}` };
    // Its own words are left out, since they can quote the customer.
    return status < 300 && saysSuccess(reply.body)
      ? { kind: 'delivered' }
      : { kind: 'refused', reason: `Bloomreach refused the write to /${path}, with status ${status}` };
  }
}

function saysSuccess(body: Buffer): boolean {
  try {
    return z.object({ success: z.boolean() }).parse(JSON.parse(body.toString())).success;
  } catch {
    return false;
  }
}

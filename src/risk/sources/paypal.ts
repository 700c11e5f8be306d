import { verify, X509Certificate } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Outbound } from '../../http/outbound.ts';
import type { Amount } from '../../money/arithmetic.ts';
import { minorDigits, parseDecimal } from '../../money/currency.ts';
import type { EventType } from '../facts.ts';
import type { PayPalSettings } from '../settings.ts';

const CERTIFICATE_PATH = /^\/v1\/notifications\/certs\/[\w-]{1,100}$/;
const CERTIFICATE_LIMITS = { timeoutMs: 5000, maxBytes: 64 * 1024 };

const FAILURES = ['PAYMENT.CAPTURE.DENIED', 'PAYMENT.CAPTURE.DECLINED', 'PAYMENT.AUTHORIZATION.VOIDED'];

const money = z.object({ currency_code: z.string(), value: z.string() }).optional().catch(undefined);
const webhookSchema = z.object({
  id: z.string().min(1),
  event_type: z.string(),
  resource: z.object({
    custom_id: z.string().optional(),
    amount: money,
    reason: z.string().optional(),
    dispute_amount: money,
    disputed_transactions: z.array(z.object({ custom: z.string().optional() })).optional(),
  }),
});

export interface PayPalEvent {
  kind: 'event';
  key: string;
  type: EventType;
  cause: string;
  checkoutId?: string;
  amount?: Amount;
}

type Fault = { kind: 'forged' | 'unverifiable'; reason: string };
type Header = (name: string) => string;

/** Verifies PayPal's webhooks against its certificate, and reads those that tell of a failure or of fraud. */
export class PayPalWebhooks {
  private readonly certificates = new LRUCache<string, X509Certificate>({ max: 16, ttl: 24 * 3_600_000 });

  constructor(
    private readonly settings: PayPalSettings,
    private readonly outbound: Outbound,
    private readonly currency: string,
  ) {}

  async read(body: Buffer, header: Header): Promise<PayPalEvent | Fault | { kind: 'irrelevant' }> {
    const signature = header('paypal-transmission-sig');
    if (!signature || header('paypal-auth-algo') !== 'SHA256withRSA')
      return forged('It is not signed with SHA256withRSA');
    const certificate = await this.certificateAt(header('paypal-cert-url'));
    if ('kind' in certificate) return certificate;
    if (Date.parse(certificate.validTo) < Date.now()) return forged('Its certificate has expired');

    const { webhookId } = this.settings;
    const signed = [
      header('paypal-transmission-id'),
      header('paypal-transmission-time'),
      webhookId,
      crc32(body),
    ];
    if (
      !verify(
        'sha256',
        Buffer.from(signed.join('|')),
        certificate.publicKey,
        Buffer.from(signature, 'base64'),
      )
    ) {
      return forged('Its signature does not match');
    }
    return this.eventIn(body) ?? { kind: 'irrelevant' };
  }

  /** The sender names the URL, so it is fetched only from PayPal's own host, whose TLS vouches for what it serves. */
  private async certificateAt(address: string): Promise<X509Certificate | Fault> {
    const url = URL.parse(address);
    const { origin } = new URL(this.settings.url);
    const isPayPals = url?.origin === origin || url?.origin === origin.replace('//api.', '//api-m.');
    if (!url || !isPayPals || !CERTIFICATE_PATH.test(url.pathname))
      return forged("Its certificate is not at PayPal's address");

    const location = url.origin + url.pathname;
    const known = this.certificates.get(location);
    if (known) return known;
    const reply = await this.outbound.call(location, { method: 'GET' }, CERTIFICATE_LIMITS);
    if (reply.kind === 'answered' && reply.status === 404) return forged('PayPal has no such certificate');
    const certificate = reply.kind === 'answered' && reply.status === 200 && certificateIn(reply.body);
    if (!certificate) return { kind: 'unverifiable', reason: "PayPal's certificate could not be fetched" };
    this.certificates.set(location, certificate);
    return certificate;
  }

  private eventIn(body: Buffer): PayPalEvent | undefined {
    const webhook = webhookSchema.safeParse(JSON.parse(body.toString())).data;
    if (!webhook) return undefined;
    const { id: key, event_type: cause, resource } = webhook;
    const isFraud = cause === 'CUSTOMER.DISPUTE.CREATED' && resource.reason === 'UNAUTHORISED';
    if (!isFraud && !FAILURES.includes(cause)) return undefined;
    const price = resource.amount ?? resource.dispute_amount;
    return {
      kind: 'event',
      key,
      cause,
      type: isFraud ? 'fraud_detected' : 'payment_failed',
      checkoutId: resource.custom_id ?? resource.disputed_transactions?.[0]?.custom,
      amount:
        price?.currency_code === this.currency
          ? parseDecimal(price.value, minorDigits(this.currency))
          : undefined,
    };
  }
}

function certificateIn(pem: Buffer): X509Certificate | undefined {
  try {
    return new X509Certificate(pem);
  } catch {
    return undefined;
  }
}

function forged(reason: string): Fault {
  return { kind: 'forged', reason };
}

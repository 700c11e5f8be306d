import { type CheckoutRequest, emailOf, type Origin } from '../checkout/checkout.ts';
import { buyerKey } from '../risk/facts.ts';

export const ERASED = '[erased]';

/** Whom a request is about. Neither is taken to imply the other, since anyone can type any address. */
export interface Identity {
  email?: string;
  customerId?: string;
}

// An address is whole only between these, so that ann@example.com is not found in joann@example.com.au.
const BEGINS = String.raw`(?:(?<=\\[nrt])|(?<![\p{L}\p{N}._%+\\-]|[\p{L}\p{N}]'))`;
const ENDS = String.raw`(?![\p{L}\p{N}]|[.-][\p{L}\p{N}])`;

/** Recognizes one buyer in stored JSON. */
export class Subject {
  readonly email?: string;
  readonly customerId?: string;
  /** What stands for the address in risk's records. */
  readonly digest?: string;
  /** Every mention holds one of these, in some case. */
  readonly clues: string[] = [];
  private readonly mentions: [pattern: RegExp, replacement: string][] = [];

  constructor({ email, customerId }: Identity, secret: string) {
    if (email) {
      this.email = normal(email);
      this.digest = buyerKey(secret, email);
      const inJson = JSON.stringify(this.email).slice(1, -1);
      this.clues.push(inJson, this.digest);
      this.mentions.push([new RegExp(`${BEGINS}${literal(inJson)}${ENDS}|${this.digest}`, 'giu'), ERASED]);
    }
    if (customerId) {
      this.customerId = customerId;
      const field = `"customerId":${JSON.stringify(customerId)}`;
      this.clues.push(field);
      this.mentions.push([new RegExp(literal(field), 'gu'), '"customerId":null']);
    }
  }

  isMentionedIn(json: string): boolean {
    return this.mentions.some(([pattern]) => json.search(pattern) >= 0);
  }

  struckFrom(json: string): string {
    return this.mentions.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), json);
  }

  hasEmail(email: string | undefined): boolean {
    return email !== undefined && normal(email) === this.email;
  }

  owns({ origin, request }: { origin: Origin; request: CheckoutRequest }): boolean {
    const { customerId } = origin;
    if (this.hasEmail(emailOf(request)) || this.hasEmail(customerId)) return true;
    return customerId !== undefined && customerId === this.customerId;
  }
}

function normal(email: string): string {
  return email.trim().toLowerCase();
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

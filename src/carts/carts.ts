import type { CheckoutRequest, Origin } from '../checkout/checkout.ts';
import { HttpError } from '../http/http-error.ts';
import type { Quote, Refusal } from '../pricing/quote.ts';
import { deriveId, fingerprint, randomId } from '../secrets/tokens.ts';
import type { Services } from '../services.ts';
import { consulting } from '../systems/consult.ts';
import { deleteCart, findCart, findWrite, saveCart, saveWrite, sweepExpired } from './cart-store.ts';
import type { Cart, CartRef, Handover, StoredCart } from './cart.ts';
import { estimate, estimateStored, type Sources } from './estimate.ts';

const MAX_REQUEST_BYTES = 128 * 1024;

export interface Idempotency {
  key?: string;
  /** The request as sent. The same key with anything else here is a conflict. */
  input: unknown;
}

/** Only `ok` has changed anything, and only `ok` uses up its key. */
export type CartResult =
  | { kind: 'ok'; cart: Cart; replayed: boolean }
  | { kind: 'refused'; refusal: Refusal }
  /** Unknown, expired, canceled or a stranger's. */
  | { kind: 'not_found' }
  | { kind: 'conflict' };

/** Carts for every protocol. Each write is one transaction, which also keeps its answer for a retry. */
export class Carts {
  constructor(
    private readonly services: Pick<Services, 'shop' | 'secret' | 'database' | 'links' | 'systems'>,
  ) {}

  create(origin: Origin, request: CheckoutRequest, idempotency: Idempotency): Promise<CartResult> {
    const empty = {
      id: randomId('cart'),
      origin,
      request: { items: [] },
      createdAt: Date.now(),
      revision: 0,
    };
    return this.once([origin.caller, 'create'], idempotency, (sources) => this.fill(sources, empty, request));
  }

  /** Replaces the whole request. A function is given the present one, inside the transaction. */
  replace(
    ref: CartRef,
    request: CheckoutRequest | ((present: CheckoutRequest) => CheckoutRequest),
    idempotency: Idempotency,
  ): Promise<CartResult> {
    return this.change(ref, 'replace', idempotency, (sources, cart) =>
      this.fill(sources, cart, typeof request === 'function' ? request(cart.request) : request),
    );
  }

  /** Answers with the cart as it last was. From then on it is absent. */
  cancel(ref: CartRef, idempotency: Idempotency): Promise<CartResult> {
    return this.change(ref, 'cancel', idempotency, async (sources, cart) => {
      await deleteCart(sources.sql, cart.id);
      return this.ok(cart, await estimateStored(sources, this.services.shop, cart));
    });
  }

  /** A stranger's cart is as absent as one that never was. */
  async get({ id, caller }: CartRef): Promise<Cart | undefined> {
    const cart = await this.find(id);
    return cart?.origin.caller === caller ? cart : undefined;
  }

  /** For a buyer whose signed link has been checked. */
  async find(id: string): Promise<Cart | undefined> {
    const { database, shop } = this.services;
    const cart = await findCart(database.read, id);
    if (!cart) return undefined;
    const quote = await consulting(this.services, id, (gathered) =>
      estimateStored({ sql: database.read, gathered }, shop, cart),
    );
    return this.ok(cart, quote).cart;
  }

  /** Remembers which checkout a cart has become. A late report changes nothing. */
  recordHandover(id: string, handover: Handover): Promise<void> {
    return this.services.database.transaction(async (sql) => {
      const cart = await findCart(sql, id);
      if (!cart) return;
      const { round = 0, revision = 0 } = cart.handover ?? {};
      const isNews = handover.round > round || (handover.round === round && handover.revision > revision);
      if (isNews) await saveCart(sql, { ...cart, handover });
    });
  }

  private async fill(
    sources: Sources,
    before: Omit<StoredCart, 'updatedAt' | 'expiresAt'>,
    request: CheckoutRequest,
  ): Promise<CartResult> {
    if (Buffer.byteLength(JSON.stringify(request)) > MAX_REQUEST_BYTES) {
      const message = `A cart keeps at most ${MAX_REQUEST_BYTES} bytes of a request.`;
      throw new HttpError(413, 'request_too_large', message, { param: '$' });
    }
    const { shop } = this.services;
    const priced = await estimate(sources, shop, before, request);
    if (priced.kind === 'refused') return priced;
    const updatedAt = Date.now();
    const expiresAt = updatedAt + shop.carts.expiresAfter;
    const cart = { ...before, request, revision: before.revision + 1, updatedAt, expiresAt };
    await saveCart(sources.sql, cart);
    return this.ok(cart, priced.quote);
  }

  private change(
    { id, caller }: CartRef,
    operation: string,
    idempotency: Idempotency,
    work: (sources: Sources, cart: StoredCart) => Promise<CartResult>,
  ): Promise<CartResult> {
    return this.once([caller, operation, id], idempotency, async (sources) => {
      const cart = await findCart(sources.sql, id);
      return cart?.origin.caller === caller ? work(sources, cart) : { kind: 'not_found' };
    });
  }

  private once(
    scope: string[],
    { key, input }: Idempotency,
    work: (sources: Sources) => Promise<CartResult>,
  ): Promise<CartResult> {
    const { database, secret } = this.services;
    const write = async (sources: Sources): Promise<CartResult> => {
      const { sql } = sources;
      await sweepExpired(sql);
      if (key === undefined) return work(sources);

      const scopedKey = deriveId(secret, 'key', ...scope, key);
      const sent = fingerprint(secret, input);
      const earlier = await findWrite(sql, scopedKey);
      if (earlier) {
        return earlier.fingerprint === sent
          ? { kind: 'ok', cart: earlier.answer, replayed: true }
          : { kind: 'conflict' };
      }
      const result = await work(sources);
      if (result.kind === 'ok') await saveWrite(sql, scopedKey, { fingerprint: sent, answer: result.cart });
      return result;
    };
    return consulting(this.services, scope.join('/'), (gathered) =>
      database.transaction((sql) => write({ sql, gathered })),
    );
  }

  private ok(cart: StoredCart, quote: Quote): Extract<CartResult, { kind: 'ok' }> {
    const continueUrl = this.services.links.cart(cart.id);
    return { kind: 'ok', cart: { ...cart, quote, continueUrl }, replayed: false };
  }
}

import { randomUUID } from 'node:crypto';
import { type AcpBuyer, SAMPLE_ADDRESS, SANDBOX_CARDS, totalOf } from '../../src/client/acp-buyer.ts';
import type { Json, ShopClient } from '../support/shop.ts';
import type { Books } from './audit.ts';
import { definitely, persist, type Visit } from './buyers.ts';

/** Short, so that orders time out within a run, and reviews race the time-out. */
export const HOLD_SETTINGS = { risk: { reviewWithin: '6s' } };

/** Buyers whose card gets their order held, and a reviewer who approves it, rejects it or never comes. */
export class Holds {
  /** By checkout. An approval that came too late counts as `left`. */
  private readonly verdicts = new Map<string, string>();

  constructor(
    private readonly shop: ShopClient,
    private readonly buyer: AcpBuyer,
    private readonly visits: Visit[],
  ) {}

  get counts() {
    const verdicts = [...this.verdicts.values()];
    const count = (wanted: string) => verdicts.filter((verdict) => verdict === wanted).length;
    return { holdsApproved: count('approve'), holdsRejected: count('reject'), holdsLeft: count('left') };
  }

  async visit(productId: string) {
    const { shop, buyer } = this;
    const [createKey, payKey] = [randomUUID(), randomUUID()];
    const wanted = {
      items: [{ id: productId, quantity: 1 }],
      fulfillment_details: { address: SAMPLE_ADDRESS },
    };
    const { body: session } = await definitely(() => buyer.create(wanted, createKey));
    const visit: Visit = { checkoutId: session.id, productIds: [productId], totalSeen: totalOf(session) };
    this.visits.push(visit);
    const token = await persist(() => buyer.tokenize(session, SANDBOX_CARDS.doubtful));
    const { body: paid } = await definitely(() => buyer.complete(session.id, token, {}, payKey));
    visit.wasCompleted = paid.status === 'completed';
    if (!paid.order) return;

    // In turn, so that even a short run meets all three.
    const verdict = ['approve', 'left', 'reject'][this.verdicts.size % 3];
    this.verdicts.set(session.id, 'left');
    if (verdict === 'left') return;
    const { status, body } = await definitely(() =>
      shop.admin.post<Json>(`/orders/${paid.order.id}/${verdict}`, {}, `${verdict}-${session.id}`),
    );
    if (status === 200) this.verdicts.set(session.id, verdict);
    else if (verdict !== 'approve' || body.code !== 'not_held')
      throw new Error(`${verdict} of ${paid.order.id} was refused: ${JSON.stringify(body)}`);
  }

  /** The general audit already holds each order's status against its payment, its stock and its webhooks. */
  audit({ orders, payments }: Pick<Books, 'orders' | 'payments'>) {
    return orders.flatMap(({ id, status, checkout_session_id: checkoutId, payment }) => {
      const verdict = this.verdicts.get(checkoutId);
      if (!verdict) return status === 'held' ? `an ordinary order is held: ${id}` : [];
      if (verdict === 'approve') return status === 'confirmed' ? [] : `approved but ${status}: ${id}`;
      const isVoided = payments.find((each) => each.id === payment.id)?.status === 'voided';
      return status === 'canceled' && isVoided ? [] : `not approved, and not voided: ${id}`;
    });
  }
}

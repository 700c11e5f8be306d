import type { Services } from '../src/services.ts';
import { type CheckoutActivities, checkoutActivities } from './checkout.ts';
import { type ErasureActivities, erasureActivities } from './erasure.ts';
import { type EventActivities, eventActivities } from './events.ts';
import { type FeedActivities, feedActivities } from './feeds.ts';
import { type PaymentActivities, paymentActivities } from './payment.ts';
import { type SettlementActivities, settlementActivities, type WakeSettlement } from './settlement.ts';
import { type SystemActivities, systemActivities } from './systems.ts';

export type Activities = SystemActivities &
  CheckoutActivities &
  ErasureActivities &
  EventActivities &
  PaymentActivities &
  SettlementActivities &
  FeedActivities;

export function createActivities(services: Services, wakeSettlement: WakeSettlement): Activities {
  return {
    ...checkoutActivities(services),
    ...erasureActivities(services),
    ...eventActivities(services),
    ...feedActivities(services),
    ...paymentActivities(services),
    ...settlementActivities(services, wakeSettlement),
    ...systemActivities(services),
  };
}

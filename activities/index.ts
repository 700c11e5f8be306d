import type { Services } from '../src/services.ts';
import { type CheckoutActivities, checkoutActivities } from './checkout.ts';
import { type PaymentActivities, paymentActivities } from './payment.ts';
import { type SettlementActivities, settlementActivities, type WakeSettlement } from './settlement.ts';

export type Activities = CheckoutActivities & PaymentActivities & SettlementActivities;

export function createActivities(services: Services, wakeSettlement: WakeSettlement): Activities {
  return {
    ...checkoutActivities(services),
    ...paymentActivities(services),
    ...settlementActivities(services, wakeSettlement),
  };
}

import type { Amount } from '../money/arithmetic.ts';

/** A capture, void or refund that the PSP must be asked for until it gives a definite answer. */
export interface PaymentTask {
  id: string;
  kind: 'capture' | 'void' | 'refund';
  checkoutId: string;
  paymentId: string;
  amount: Amount;
  currency: string;
  /** The tasks of one payment run in this order. */
  position: number;
  /** `stuck` is still retried, but has been unknown for so long that the operator sees it, as they do `failed`. */
  status: 'pending' | 'stuck' | 'done' | 'failed' | 'resolved';
  /** Rises when an operator retries a refusal. */
  round: number;
  attempts: number;
  dueAt: number;
  error?: string;
  /** What the operator did to resolve it. */
  note?: string;
  createdAt: number;
}

type Wanted = Pick<
  PaymentTask,
  'id' | 'kind' | 'checkoutId' | 'paymentId' | 'amount' | 'currency' | 'position'
>;

export function newTask(wanted: Wanted): PaymentTask {
  const now = Date.now();
  return { ...wanted, status: 'pending', round: 1, attempts: 0, dueAt: now, createdAt: now };
}

export function isWaiting({ status }: PaymentTask): boolean {
  return status === 'pending' || status === 'stuck';
}

/** The id of the task that voids a payment which will never get an order. */
export function abandonmentId(paymentId: string): string {
  return `${paymentId}-void`;
}

export function providerKeyOf({ id, round }: PaymentTask): string {
  return `${id}.${round}`;
}

export function taskIdOf(providerKey: string | undefined): string | undefined {
  return providerKey?.replace(/\.\d+$/, '');
}

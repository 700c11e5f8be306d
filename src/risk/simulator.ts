import { randomBytes, randomInt } from 'node:crypto';
import { Semaphore } from 'async-mutex';
import { listProducts } from '../catalog/product-store.ts';
import { availableUnits } from '../catalog/product.ts';
import type { Checkout } from '../checkout/checkout.ts';
import {
  type AcpBuyer,
  SAMPLE_ADDRESS,
  SAMPLE_BUYER,
  SANDBOX_CARDS,
  type Session,
} from '../client/acp-buyer.ts';
import type { Sql } from '../db/database.ts';
import { isHeld } from '../orders/order-store.ts';
import { isCardNumber } from '../sandbox-psp/cards.ts';
import type { Services } from '../services.ts';
import { buyerKey, EVENT_TYPES, type EventType } from './facts.ts';
import { receiveEvent } from './intake.ts';
import { saveConsent } from './stores/customer-store.ts';
import { findDecisions } from './stores/decision-store.ts';

const PURCHASES = ['ordinary', 'doubtful_card', 'flagged_by_agent', 'card_testing'] as const;
export const SCENARIOS = [...PURCHASES, ...EVENT_TYPES, 'load'] as const;

type Scenario = (typeof SCENARIOS)[number];
type Visit = Exclude<Scenario, 'load'>;

const AT_ONCE = 8;
const PRODUCTS_LOOKED_AT = 5000;
/** `load` goes round this: half are ordinary buyers. */
const MIX = [...PURCHASES, ...EVENT_TYPES].flatMap((visit): Visit[] => ['ordinary', visit]);
const FLAGGED = { risk_signals: [{ type: 'card_testing', score: 90, action: 'blocked' }] };

export interface Simulation {
  scenario: Scenario;
  count: number;
  item: string;
  address?: Partial<typeof SAMPLE_ADDRESS>;
}

export interface Outcome {
  visit: Visit;
  /** What became of a purchase, or the status of an event. */
  outcome: string;
  checkoutId?: string;
}

/** Sends made-up buyers through the shop's real API and the sandbox PSP. Nothing that they meet is faked. */
export class Simulator {
  private readonly run = randomBytes(4).toString('hex');

  constructor(
    private readonly services: Services,
    private readonly agent: AcpBuyer,
    private readonly findCheckout: (id: string) => Promise<Checkout | undefined>,
    private readonly simulation: Simulation,
  ) {}

  simulate(): Promise<Outcome[]> {
    const { scenario, count } = this.simulation;
    const turns = new Semaphore(AT_ONCE);
    return Promise.all(
      Array.from({ length: count }, (_, index) => {
        const visit = scenario === 'load' ? (MIX[index % MIX.length] ?? 'ordinary') : scenario;
        return turns.runExclusive(() => this.visit(visit, index));
      }),
    );
  }

  private async visit(visit: Visit, index: number): Promise<Outcome> {
    const name = `${this.run}-${visit === 'card_testing' ? 'tester' : index}`;
    const buyer = { ...SAMPLE_BUYER, email: `simulated-${name}@example.com` };
    const address = { ...SAMPLE_ADDRESS, ...this.simulation.address, line_two: `Unit ${name}` };
    const items = [{ id: this.simulation.item, quantity: 1 }];
    const { status, body } = await this.agent.create({ items, buyer, fulfillment_details: { address } });
    if (status >= 300) return { visit, outcome: 'refused' };
    if (body.status !== 'ready_for_payment') return { visit, outcome: body.status, checkoutId: body.id };

    const type = EVENT_TYPES.find((each) => each === visit);
    const outcome = type ? await this.report(type, body, buyer.email) : await this.pay(visit, body, buyer);
    return { visit, outcome, checkoutId: body.id };
  }

  private async pay(visit: Visit, session: Session, buyer: object): Promise<string> {
    const { read } = this.services.database;
    const approved = visit === 'doubtful_card' ? SANDBOX_CARDS.doubtful : SANDBOX_CARDS.approved;
    const card = visit === 'card_testing' ? guessedCard() : approved;
    const token = await this.agent.tokenize(session, card, {}, visit === 'flagged_by_agent' ? FLAGGED : {});
    const { body } = await this.agent.complete(session.id, token, { buyer });
    if (body.order) return (await isHeld(read, session.id)) ? 'held' : 'paid';
    if (body.status === 'authentication_required') return 'challenged';
    // The agent cannot tell a block from a decline, but the shop can.
    const decisions = await findDecisions(read, session.id);
    if (decisions.some(({ policy, action }) => policy === 'checkout' && action === 'BLOCK')) return 'blocked';
    return body.status === 'ready_for_payment' ? 'declined' : 'refused';
  }

  private async report(type: EventType, { id }: Session, email: string): Promise<string> {
    const { database, secret } = this.services;
    await database.transaction((sql) => saveConsent(sql, buyerKey(secret, email), true));
    const checkout = await this.findCheckout(id);
    const { event } = await receiveEvent(this.services, { type, source: 'simulator', key: id, checkout });
    return event.status;
  }
}

export async function bestStockedItem(sql: Sql): Promise<string | undefined> {
  const products = await listProducts(sql, '', PRODUCTS_LOOKED_AT);
  const stocked = products.flatMap((product) =>
    product.kind === 'family' ? [] : { id: product.id, units: availableUnits(product) },
  );
  return stocked.filter(({ units }) => units > 0).sort((a, b) => b.units - a.units)[0]?.id;
}

/** Passes the checksum, and is declined by the sandbox. */
function guessedCard(): string {
  const number = `4111${randomInt(1e11, 1e12)}`;
  return isCardNumber(number) ? number : guessedCard();
}

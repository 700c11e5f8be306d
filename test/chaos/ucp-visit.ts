import { randomUUID } from 'node:crypto';
import { SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import type { UcpBuyer, UcpSession } from '../support/ucp-buyers.ts';
import { answerOnPage, keysOfOnePayment, persist, type Visit } from './buyers.ts';
import type { Random } from './random.ts';

/** Like `acpVisit`. A UCP buyer can answer 3DS only on the PSP's page. */
export async function ucpVisit(buyer: UcpBuyer, products: string[], random: Random, visits: Visit[]) {
  const productId = random.pick(products);
  const [createKey, updateKey] = [randomUUID(), randomUUID()];
  let session = await definitely(() => buyer.open(productId, {}, createKey));
  const visit: Visit = { checkoutId: session.id, productIds: [productId] };
  visits.push(visit);

  const read = async (send: () => Promise<UcpSession>) => {
    session = await definitely(() =>
      // A change to a finished checkout is a 409.
      send().catch((error) => (error.status === 409 ? buyer.get(visit.checkoutId) : Promise.reject(error))),
    );
    visit.wasCompleted ||= session.state === 'completed';
    visit.wasCanceled ||= session.state === 'canceled';
  };
  const complete = (token: string) => {
    const nextKey = keysOfOnePayment(random);
    return read(() => buyer.complete(session, token, nextKey()));
  };
  const isReady = () => session.checkout.status === 'ready_for_complete';

  await read(() => buyer.addAddress(session, updateKey));
  for (let tries = 0; tries < 3 && isReady() && !random.chance(0.03); tries++) {
    const card = random.weighted({ approved: 7, declined: 1, '3ds': 2 });
    visit.totalSeen = session.total;
    const tokenize = () => persist(() => buyer.tokenize(session, SANDBOX_CARDS[card]));
    const token = await tokenize();
    const rival = card === 'approved' && random.chance(0.15) ? await tokenize() : undefined;
    await Promise.all([complete(token), rival && complete(rival)]);
    if (!session.challengeUrl) continue;

    const way = random.weighted({ pass: 5, fail: 1, cancel: 1, leave: 1 });
    if (way !== 'leave') await answerOnPage(session.challengeUrl, way === 'fail' ? 'fail' : 'pass');
    if (way === 'pass') await complete(token);
    if (way === 'cancel') await read(() => buyer.cancel(session));
  }
  if (session.checkout.status === 'incomplete') await read(() => buyer.cancel(session));
  return visit;
}

/** Only a lost connection, a 503 or a payment in progress is worth another try. */
async function definitely(send: () => Promise<UcpSession>) {
  const answer = await persist(
    () => send().catch((error) => (error.status && error.status !== 503 ? { error } : Promise.reject(error))),
    (answer) => 'error' in answer || answer.state !== 'in_progress',
  );
  if ('error' in answer) throw answer.error;
  return answer;
}

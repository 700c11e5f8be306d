// Workflows that do no work, in two designs. They show what Temporal itself costs for one purchase.
import {
  allHandlersFinished,
  condition,
  defineQuery,
  defineSignal,
  defineUpdate,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
} from '@temporalio/workflow';

type Steps = Record<'price' | 'reserve' | 'charge' | 'placeOrder' | 'notify', () => Promise<void>>;

const local = proxyLocalActivities<Steps>({ startToCloseTimeout: '10s' });
const regular = proxyActivities<Steps>({ startToCloseTimeout: '10s' });

/** The least that a durable charge allows: Updates, local activities, and one regular activity. */
export async function floor() {
  let isDone = false;
  setHandler(defineUpdate('create'), () => local.price());
  setHandler(defineUpdate('update'), () => local.price());
  setHandler(defineUpdate('complete'), async () => {
    await local.reserve();
    await regular.charge();
    await local.placeOrder();
    isDone = true;
  });
  await condition(() => isDone && allHandlersFinished());
}

/** The usual first design: signals, a polled query, and every step a regular activity. */
export async function textbook() {
  let [signals, answered] = [0, 0];
  setHandler(defineSignal('next'), () => void signals++);
  setHandler(defineQuery('answered'), () => answered);
  await regular.price();
  answered++;
  await condition(() => signals >= 1);
  await regular.price();
  answered++;
  await condition(() => signals >= 2);
  await regular.reserve();
  await regular.charge();
  await regular.placeOrder();
  answered++;
  await regular.notify();
}

export { agentRun } from './agent-run.ts';
export { checkout } from './checkout.ts';
export { commerceEvent } from './commerce-event.ts';
export { erasure } from './erasure.ts';
export { feedPush } from './feed-push.ts';
export { settlement } from './settlement.ts';

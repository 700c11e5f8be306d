export { agentRun } from './agent-run.ts';
export { checkout } from './checkout.ts';
export { settlement } from './settlement.ts';

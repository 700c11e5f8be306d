export { checkout } from './checkout.ts';
export { settlement } from './settlement.ts';

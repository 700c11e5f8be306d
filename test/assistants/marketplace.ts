// A shop's own backend, as `storefront.backend` loads it. The customer's id picks the handoff.
import { type BackendFactory, MissingStep, type StorefrontBackend } from 'evertill';

const HANDOFFS = {
  platform: [{ url: 'https://platform.example/checkout/1' }],
  sellers: [
    { url: 'https://north.example/pay', seller: 'North' },
    { url: 'https://south.example/pay', seller: 'South' },
  ],
  insecure: [{ url: 'https://north.example/pay' }, { url: 'http://south.example/pay' }],
};

export const storefront: BackendFactory<StorefrontBackend> = ({ builtIn }) => ({
  ...builtIn,
  checkoutHandoff({ customerId }) {
    if (customerId === 'unverified') throw new MissingStep('The age is not verified.', 'verify_age');
    return Promise.resolve(HANDOFFS[customerId as keyof typeof HANDOFFS]);
  },
  // Breaks the contract: the key is dropped.
  addToCart: (session, { key, ...write }) => builtIn.addToCart(session, write),
});

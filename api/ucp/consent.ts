import { z } from 'zod';
import type { CheckoutRequest } from '../../src/checkout/checkout.ts';
import type { Version } from './versions.ts';

const PURPOSES = [
  { name: 'analytics', id: 'dev.ucp.consent.analytics', description: 'Analytics and measurement' },
  { name: 'marketing', id: 'dev.ucp.consent.marketing', description: 'Marketing messages' },
  { name: 'preferences', id: 'dev.ucp.consent.preferences', description: 'Remembering your preferences' },
  {
    name: 'sale_of_data',
    id: 'dev.ucp.consent.sale_or_sharing',
    description: 'Sale or sharing of your data',
  },
];

/** What the buyer has said, by the purposes' short names. Kept in `extras.consent`. */
type Consent = Partial<Record<string, boolean>>;

const decision = z.object({ granted: z.boolean(), source: z.enum(['business', 'platform']) });

export function consentSchema({ consent }: Version): z.ZodType<Consent> {
  if (consent === 'booleans') {
    return z.object(Object.fromEntries(PURPOSES.map(({ name }) => [name, z.boolean().optional()])));
  }
  return z
    .object(Object.fromEntries(PURPOSES.map(({ id }) => [id, decision.optional()])))
    .transform((given) => {
      // A value whose source is the business is our own default echoed, not the buyer's word.
      const stated = PURPOSES.filter(({ id }) => given[id]?.source === 'platform');
      return Object.fromEntries(stated.map(({ name, id }) => [name, given[id]?.granted]));
    });
}

/** Consent that is left out is cleared with the rest of the checkout, until purposes: they stay as they were. */
export function readConsent(given: Consent | undefined, { consent }: Version): Record<string, unknown> {
  return { consent: given ?? (consent === 'booleans' ? null : undefined) };
}

export function consentOf({ extras }: CheckoutRequest, { consent }: Version): object | undefined {
  const stated = extras?.consent as Consent | undefined;
  if (consent === 'booleans') return stated;
  return Object.fromEntries(
    PURPOSES.map(({ name, id, description }) => {
      const granted = stated?.[name];
      return [
        id,
        { granted: granted ?? false, source: granted === undefined ? 'business' : 'platform', description },
      ];
    }),
  );
}

import { z } from 'zod';
import { sum } from '../../src/money/arithmetic.ts';
import { countRecoveries, recoveredOrders } from '../../src/recovery/recovery-store.ts';
import { buyerKey } from '../../src/risk/facts.ts';
import { saveConsent, worthOf } from '../../src/risk/stores/customer-store.ts';
import { type AdminRoute, route } from './route.ts';

const DAY_MS = 86_400_000;

export const recoveryRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/recovery/report',
    summary: 'Report the recovery messages of the last days, and the revenue that their links led to.',
    input: z.strictObject({ days: z.coerce.number().positive().max(3650).default(30) }),
    output: z.object({
      sent: z.int(),
      waiting: z.int(),
      unsent: z.int(),
      resumed: z.int(),
      orders: z.int(),
      revenue: z
        .int()
        .describe('Less refunds and lost disputes. A held or canceled order counts for nothing'),
      currency: z.string(),
    }),
    async handle({ database: { read }, shop }, { input }) {
      const since = Math.floor(Date.now() - input.days * DAY_MS);
      const counts = await countRecoveries(read, since);
      const count = (wanted: string): number => counts.find(({ status }) => status === wanted)?.all ?? 0;
      const worths = (await Array.fromAsync(recoveredOrders(read, since), worthOf)).filter(
        (worth) => worth > 0,
      );
      return {
        sent: count('sent'),
        waiting: count('sending'),
        unsent: count('unsent'),
        resumed: sum(counts, ({ resumed }) => resumed),
        orders: worths.length,
        revenue: sum(worths, (worth) => worth),
        currency: shop.currency,
      };
    },
  }),
  route({
    method: 'put',
    path: '/recovery/consent',
    summary: 'Record that a buyer has agreed to recovery messages, or has refused them.',
    input: z.strictObject({ email: z.email().max(256), consents: z.boolean() }),
    output: z.object({ consents: z.boolean() }),
    async handle({ database, secret }, { input: { email, consents } }) {
      await database.transaction((sql) => saveConsent(sql, buyerKey(secret, email), consents));
      return { consents };
    },
  }),
];

import { z } from 'zod';
import { duration } from '../config/fields.ts';

const count = z.int().min(1);
const rate = z.strictObject({ requests: count, per: duration.prefault('1s') });

export const limitsSchema = z
  .strictObject({
    rate: rate.prefault({ requests: 20_000 }),
    openCheckouts: count.default(100_000),
    callsInFlight: count.default(400),
    callsAtOnce: count.default(16),
    /** By caller: an agent's id, or `anonymous`. */
    agents: z
      .record(z.string(), z.strictObject({ rate: rate.optional(), openCheckouts: count.optional() }))
      .default({}),
  })
  .prefault({});

export type Limits = z.output<typeof limitsSchema>;

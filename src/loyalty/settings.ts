import { z } from 'zod';

export const loyaltySchema = z
  .strictObject({
    /** Points for each whole unit of the currency, such as a dollar. A shop with 0 has no points. */
    pointsPerUnit: z.int().min(0).max(1000).default(0),
  })
  .prefault({});

export type LoyaltySettings = z.output<typeof loyaltySchema>;

import { z } from 'zod';

export const consoleSchema = z
  .strictObject({ keepExchanges: z.int().min(0).max(1_000_000).default(10_000) })
  .prefault({});

import { z } from 'zod';
import { duration } from '../config/fields.ts';

export const retentionSchema = z
  .strictObject({
    abandonedCheckouts: duration.prefault('30d'),
    traces: duration.prefault('30d'),
    /** The ids by which a repeated event of the PSP's is known. */
    eventKeys: duration.prefault('30d'),
    sweepEvery: duration.prefault('10m'),
  })
  .prefault({});

export type Retention = z.output<typeof retentionSchema>;

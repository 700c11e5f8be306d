import { z } from 'zod';
import { duration } from '../config/fields.ts';

const address = z.email('Write one bare address, such as orders@shop.example');

export const mailSchema = z
  .strictObject({
    from: address.optional(),
    replyTo: address.optional(),
    /** Over ACP it is the agent that tells the buyer. */
    confirmations: z.enum(['except_acp', 'all', 'none']).default('except_acp'),
    timeout: duration.prefault('20s'),
  })
  .prefault({});

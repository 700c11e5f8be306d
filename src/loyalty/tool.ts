import { z } from 'zod';
import { customerOf, NotOffered } from '../storefront/backend.ts';
import { shoppingTool } from '../storefront/tools.ts';
import { balanceOf } from './ledger.ts';

export const getLoyaltyPoints = shoppingTool({
  name: 'get_loyalty_points',
  description: "Show the signed-in buyer's loyalty points.",
  input: z.strictObject({}),
  output: { points: z.int() },
  async run(_input, _backend, { services: { shop, database }, session }) {
    if (shop.loyalty.pointsPerUnit === 0) throw new NotOffered('loyalty points');
    return { points: await balanceOf(database.read, customerOf(session)) };
  },
});

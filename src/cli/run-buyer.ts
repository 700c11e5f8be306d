import { setTimeout as sleep } from 'node:timers/promises';
import type { ErasureView } from '../../api/admin/personal-data.ts';
import { UserError } from '../errors.ts';
import { type AdminFlags, connectAdmin } from './admin-client.ts';

const POLL_MS = 500;

export interface BuyerFlags extends AdminFlags {
  email?: string;
  customerId?: string;
  evenUnshipped?: boolean;
}

export async function runBuyerExport(flags: BuyerFlags): Promise<void> {
  const whom = whomIn(flags);
  const admin = await connectAdmin(flags);
  console.log(JSON.stringify(await admin('POST', '/personal_data/export', whom), null, 2));
}

export async function runBuyerErasure(flags: BuyerFlags): Promise<void> {
  const request = { ...whomIn(flags), even_unshipped: flags.evenUnshipped };
  const admin = await connectAdmin(flags);
  let erasure = await admin<ErasureView>('POST', '/erasures', request);
  console.log(`Erasure ${erasure.id} has begun. It goes on if you stop this command.`);

  for (let told = ''; erasure.status !== 'done';) {
    await sleep(POLL_MS);
    erasure = await admin<ErasureView>('GET', `/erasures/${erasure.id}`);
    const ids = erasure.waiting_for.map(({ id }) => id).join(', ');
    if (erasure.waiting_for.some(({ kind }) => kind === 'unshipped_order')) {
      throw new UserError(
        `The erasure is not done. It goes on by itself once these orders are shipped or canceled: ${ids}. To erase now, add --even-unshipped.`,
      );
    }
    if (ids && ids !== told) console.log(`Waiting for these workflows to end: ${(told = ids)}`);
  }
  const { rows, workflows } = erasure;
  console.log(
    rows + workflows === 0
      ? 'Nothing was stored about this buyer.'
      : `Done. Rows erased or made anonymous: ${rows}. Workflows deleted: ${workflows}.`,
  );
}

function whomIn({ email, customerId }: BuyerFlags): object {
  if (!email && !customerId) throw new UserError('Pass --email, --customer-id or both.');
  return { email, customer_id: customerId };
}

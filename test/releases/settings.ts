import { join } from 'node:path';
import { ROOT } from '../support/processes.ts';

export const RELEASES = join(ROOT, 'test', 'releases');

const TWENTY_YEARS = '7300d';

/** Timers so long that a fixture's open work is still open whenever it is tested. */
export const settingsFor = (webhookUrl: string) => ({
  checkout: { expiresAfter: TWENTY_YEARS, challengeExpiresAfter: TWENTY_YEARS },
  webhooks: { url: webhookUrl, retryFor: TWENTY_YEARS },
});

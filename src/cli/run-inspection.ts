import { writeFile } from 'node:fs/promises';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { pino } from 'pino';
import { Replayer } from '../../worker/replayer.ts';
import { installRuntime } from '../../worker/runtime.ts';
import { UserError } from '../errors.ts';
import { readHappenings } from '../inspection/happenings.ts';
import {
  checkoutIdOf,
  fetchFailedPayments,
  fetchHistories,
  fetchOpenWorkflows,
  readHistoryFile,
  type RunHistory,
} from '../inspection/histories.ts';
import { incidentText, reportIncident } from '../inspection/incident.ts';
import { chooseProvider } from '../payments/choose-provider.ts';
import { OutcomeUnknown } from '../payments/provider.ts';
import { reconcile } from '../payments/reconcile.ts';
import { generateEncryptionKey, parseKeyRing } from '../secrets/encryption-keys.ts';
import { EncryptionCodec } from '../temporal/codec.ts';
import { type DeploymentFlags, findEncryptionKeys, openDeployment, withDatabase } from './deployment.ts';
import { withTemporal } from './with-temporal.ts';

export interface ExplainFlags extends DeploymentFlags {
  json?: boolean;
}

export interface ReplayFlags extends DeploymentFlags {
  failed?: boolean;
  open?: boolean;
  since: number;
  save?: string;
}

export interface ReconcileFlags extends ExplainFlags {
  since: number;
}

export function runExplain(id: string, flags: ExplainFlags): Promise<void> {
  return withTemporal(flags, async (client, codec) => {
    const incident = await withDatabase(flags, ({ read }) => reportIncident(read, client, codec, id));
    console.log(flags.json ? JSON.stringify(incident, null, 2) : incidentText(incident));
  });
}

export async function runReplay(targets: string[], flags: ReplayFlags): Promise<void> {
  const [target] = targets;
  if ([target, flags.failed, flags.open].filter(Boolean).length !== 1) {
    throw new UserError('Give one of: an id, history files, --failed or --open.');
  }
  if (target && (targets.length > 1 || !/^[\w-]+_[0-9a-f]{32}$/.test(target))) {
    // A history that is not encrypted needs no key, and so no shop.
    const keys = (await findEncryptionKeys(flags)) ?? generateEncryptionKey();
    return replayAll(
      new EncryptionCodec(parseKeyRing(keys)),
      await Promise.all(targets.map(readHistoryFile)),
    );
  }
  await withTemporal(flags, async (client, codec) => {
    if (!target) {
      return replayAll(
        codec,
        flags.open ? fetchOpenWorkflows(client) : fetchFailedPayments(client, Date.now() - flags.since),
      );
    }
    const runs = await fetchHistories(
      client,
      await withDatabase(flags, ({ read }) => checkoutIdOf(read, target)),
    );
    if (flags.save) await writeFile(flags.save, historyToJSON(runs[0].history), { mode: 0o600 });
    await replayAll(codec, runs);
  });
}

async function replayAll(
  codec: EncryptionCodec,
  runs: AsyncIterable<RunHistory> | RunHistory[],
): Promise<void> {
  installRuntime(pino({ enabled: false }));
  // Reading a history first tells a missing key or a damaged payload from a divergence.
  const readable = async function* (): AsyncIterable<RunHistory> {
    for await (const run of runs) {
      await readHappenings(codec, run.history);
      if (run.history.events?.some((event) => event.workflowTaskStartedEventAttributes)) yield run;
      else console.log(`${run.workflowId}: no worker has run it yet`);
    }
  };
  let [replayed, diverged] = [0, 0];
  for await (const [{ workflowId, history }, divergence] of new Replayer(codec).replay(readable())) {
    replayed++;
    if (!divergence) {
      console.log(`${workflowId}: all ${history.events?.length} events match`);
      continue;
    }
    diverged++;
    console.log(
      `${workflowId}: diverges at event ${divergence.eventId} (${divergence.eventType})\n  ${divergence.reason}`,
    );
  }
  console.log(`${replayed} replayed, ${diverged} diverged`);
  process.exitCode = diverged > 0 ? 1 : 0;
}

export async function runReconcile(flags: ReconcileFlags): Promise<void> {
  const deployment = await openDeployment(flags);
  const shop = await deployment.loadShop();
  const provider = await chooseProvider(shop, deployment.environment);
  const scope = { since: Date.now() - flags.since, challengeMs: shop.checkout.challengeExpiresAfter };
  const report = await withDatabase(flags, ({ read }) => reconcile(read, provider, scope)).catch(
    (error: unknown) => {
      throw error instanceof OutcomeUnknown
        ? new UserError(`Nothing was concluded: ${error.message}`)
        : error;
    },
  );

  const { payments, orders, inFlight, differences } = report;
  const lines = [
    ...differences.map(
      ({ code, paymentId, checkoutId, text }) => `${code}  ${paymentId}  ${checkoutId}  ${text}`,
    ),
    `Compared ${payments} payments and ${orders} orders: ${differences.length} differ, ${inFlight} in flight.`,
  ];
  console.log(flags.json ? JSON.stringify(report, null, 2) : lines.join('\n'));
  process.exitCode = differences.length > 0 ? 1 : 0;
}

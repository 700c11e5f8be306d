import type { Client } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import { summaryOf } from '../checkout/summary.ts';
import { type Happening, readHappenings } from './happenings.ts';
import { fetchHistories, type RunHistory } from './histories.ts';
import { type Cause, narrate } from './narrate.ts';

export interface StoryStep {
  at: string;
  kind: Happening['kind'] | 'risk';
  text: string;
  /** The code of what went wrong here, if anything did. */
  trouble?: string;
}

export interface Story {
  checkoutId: string;
  /** Where the checkout stands, in a line. */
  standing: string;
  /** The last thing that went wrong, whether or not the checkout got past it. */
  cause: Cause | null;
  steps: StoryStep[];
}

/** Tells what happened to a checkout and its order, from workflow history alone. */
export async function tellStory(client: Client, codec: PayloadCodec, checkoutId: string): Promise<Story> {
  const runs = await fetchHistories(client, checkoutId);
  const [own = [], ...later] = await Promise.all(runs.map((run) => happeningsOf(client, codec, run)));
  const lines = [...own, ...later.flat()]
    .sort((a, b) => a.at - b.at)
    .flatMap((happening) => narrate(happening).map((line) => ({ ...happening, ...line })));

  const end = own.find((happening) => happening.kind === 'end');
  const shown = lines.findLast((line) => line.checkout)?.checkout;
  const running = own.findLast(
    (happening) => happening.kind === 'step' && !happening.result && !happening.failure,
  );
  let standing = shown ? summaryOf(shown) : 'Not opened yet.';
  if (running?.kind === 'step')
    standing = `${shown?.order ? `${standing} ` : ''}Under way: ${running.summary}.`;
  if (end && 'output' in end) standing = String(end.output);

  return {
    checkoutId,
    standing,
    cause: lines.findLast((line) => line.trouble)?.trouble ?? null,
    steps: lines.map(({ at, kind, text, trouble }) => ({
      at: new Date(at).toISOString(),
      kind,
      text,
      trouble: trouble?.code,
    })),
  };
}

async function happeningsOf(client: Client, codec: PayloadCodec, run: RunHistory): Promise<Happening[]> {
  const { raw } = await client.workflow.getHandle(run.workflowId, run.runId).describe();
  return readHappenings(codec, run.history, raw.pendingActivities ?? []);
}

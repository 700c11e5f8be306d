import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client, Connection, WithStartWorkflowOperation } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import type { Design } from '../measure.ts';

const taskQueue = 'reference';
const POLL_MS = 10;

/** The floor and the textbook design, with their worker and client in this process, on the shop's Temporal server. */
export async function startReferenceDesigns(address: string) {
  Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
  const nothing = async () => {};
  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue,
    workflowsPath: fileURLToPath(new URL('workflows.ts', import.meta.url)),
    activities: { price: nothing, reserve: nothing, charge: nothing, placeOrder: nothing, notify: nothing },
  });
  const running = worker.run();
  const { workflow } = new Client({ connection: await Connection.connect({ address }) });

  const floor: Design = {
    name: 'Floor',
    async purchase(timed) {
      const workflowId = randomUUID();
      const options = { workflowId, taskQueue, workflowIdConflictPolicy: 'USE_EXISTING' } as const;
      const startWorkflowOperation = new WithStartWorkflowOperation('floor', options);
      await timed('create', () => workflow.executeUpdateWithStart('create', { startWorkflowOperation }));
      await timed('update', () => workflow.getHandle(workflowId).executeUpdate('update'));
      await timed('complete', () => workflow.getHandle(workflowId).executeUpdate('complete'));
    },
  };

  const textbook: Design = {
    name: 'Textbook',
    async purchase(timed) {
      const workflowId = randomUUID();
      const handle = workflow.getHandle(workflowId);
      const send = async (answers: number, message: Promise<unknown>) => {
        await message;
        while ((await handle.query<number>('answered')) < answers) await sleep(POLL_MS);
      };
      await timed('create', () => send(1, workflow.start('textbook', { workflowId, taskQueue })));
      await timed('update', () => send(2, handle.signal('next')));
      await timed('complete', () => send(3, handle.signal('next')));
    },
  };

  return {
    floor,
    textbook,
    stop() {
      worker.shutdown();
      return running;
    },
  };
}

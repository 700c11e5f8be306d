import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { settlementStart, workDueSignal } from '../../workflows/messages.ts';
import { resume, type Workflows } from '../backup/resume.ts';
import { checkoutWorkflowId } from '../temporal/names.ts';
import { type DeploymentFlags, withDatabase } from './deployment.ts';
import { withTemporal } from './with-temporal.ts';

export function runResume(flags: DeploymentFlags): Promise<void> {
  return withTemporal(flags, async (client) => {
    const { released, woken } = await withDatabase(flags, (database) =>
      resume(database, workflowsOn(client)),
    );
    console.log(
      `Ended checkouts whose stock was freed: ${released}. Checkouts whose work was resumed: ${woken}.`,
    );
  });
}

function workflowsOn(client: Client): Workflows {
  return {
    async isCheckoutRunning(checkoutId) {
      try {
        const { status } = await client.workflow.getHandle(checkoutWorkflowId(checkoutId)).describe();
        return status.name === 'RUNNING';
      } catch (error) {
        if (error instanceof WorkflowNotFoundError) return false;
        throw error;
      }
    },
    async wakeSettlement(checkoutId) {
      const { type, options } = settlementStart(checkoutId);
      await client.workflow.signalWithStart(type, { ...options, signal: workDueSignal });
    },
  };
}

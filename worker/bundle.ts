import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import type { WorkflowBundle } from '@temporalio/worker';

/** Built ahead of time by `npm run build`, so that starting a worker does not run webpack. */
export const BUNDLE_PATH = fileURLToPath(new URL('workflow-bundle.js', import.meta.url));

/**
 * The SDK takes a stack trace for every promise that a workflow makes, which is a third of the workflow thread's time.
 * So only `evertill replay` has them.
 */
export async function bundleWithoutStackTraces(): Promise<WorkflowBundle> {
  const code = await readFile(BUNDLE_PATH, 'utf8');
  // The first line must stay the SDK's version mark.
  return { code: code.replace('\n', '\nError.stackTraceLimit = undefined;') };
}

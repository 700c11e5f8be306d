import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { FAILURE_CONVERTER_PATH } from '../src/temporal/codec.ts';
import { BUNDLE_PATH } from './bundle.ts';

const pathOf = (name: string): string => fileURLToPath(new URL(`../workflows/${name}.js`, import.meta.url));
const workflowsPath = pathOf('index');
const workflowInterceptorModules = [pathOf('trace-header'), pathOf('parked-activities')];
const { code } = await bundleWorkflowCode({
  workflowsPath,
  // Loaded once and shared, not once for every checkout. So no module that a workflow imports may keep state.
  preloadModules: [workflowsPath, ...workflowInterceptorModules, FAILURE_CONVERTER_PATH],
  workflowInterceptorModules,
  failureConverterPath: FAILURE_CONVERTER_PATH,
  logger: new DefaultLogger('WARN'),
});
await writeFile(BUNDLE_PATH, code);

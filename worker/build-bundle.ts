import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { FAILURE_CONVERTER_PATH } from '../src/temporal/codec.ts';
import { BUNDLE_PATH } from './bundle.ts';

const workflowsPath = fileURLToPath(new URL('../workflows/index.js', import.meta.url));
const traceHeaderPath = fileURLToPath(new URL('../workflows/trace-header.js', import.meta.url));
const { code } = await bundleWorkflowCode({
  workflowsPath,
  // Loaded once and shared, not once for every checkout. So no module that a workflow imports may keep state.
  preloadModules: [workflowsPath, traceHeaderPath, FAILURE_CONVERTER_PATH],
  workflowInterceptorModules: [traceHeaderPath],
  failureConverterPath: FAILURE_CONVERTER_PATH,
  logger: new DefaultLogger('WARN'),
});
await writeFile(BUNDLE_PATH, code);

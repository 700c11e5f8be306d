import { fileURLToPath } from 'node:url';

/** Built ahead of time by `npm run build`, so that starting a worker does not run webpack. */
export const BUNDLE_PATH = fileURLToPath(new URL('workflow-bundle.js', import.meta.url));

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Bundle } from '../../src/widget/document.ts';

/** The script and style that Vite built from web/<app>. */
export function builtBundle(app: string): Bundle {
  const root = dirname(createRequire(import.meta.url).resolve('evertill/package.json'));
  const read = (file: string): string => readFileSync(join(root, 'dist', 'web', app, file), 'utf8');
  return { script: read('app.js'), style: read('app.css') };
}

import { resolve } from 'node:path';
import { mergeConfig, type UserConfig } from 'vite';

/** The Vite settings of web/<name>, which builds into dist/web/<name>. */
export function webApp(name: string, own: UserConfig = {}): UserConfig {
  const shared: UserConfig = {
    root: resolve(import.meta.dirname, name),
    logLevel: 'warn',
    build: {
      outDir: resolve(import.meta.dirname, '../dist/web', name),
      emptyOutDir: true,
      reportCompressedSize: false,
      // React libraries mark their modules "use client", which matters only to server rendering.
      rolldownOptions: { checks: { moduleLevelDirective: false } },
    },
  };
  return mergeConfig(shared, own);
}

/** An app with no index.html, built into one app.js and one app.css for the server to put in a page. */
export function singleFile(name: string, entry: string): UserConfig {
  const output = { entryFileNames: 'app.js', assetFileNames: 'app[extname]', codeSplitting: false };
  return webApp(name, {
    build: {
      cssCodeSplit: false,
      modulePreload: false,
      rolldownOptions: { input: resolve(import.meta.dirname, name, entry), output },
    },
  });
}

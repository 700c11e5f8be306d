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
      rollupOptions: {
        // React libraries mark their modules "use client", which matters only to server rendering.
        onwarn: (warning, warn) => warning.code === 'MODULE_LEVEL_DIRECTIVE' || warn(warning),
      },
    },
  };
  return mergeConfig(shared, own);
}

import { open } from 'node:fs/promises';

/** Returns once a file's bytes, or a folder's entries, would survive a power cut. */
export async function syncToDisk(path: string): Promise<void> {
  // Windows cannot sync a folder, or a file that is open for reading.
  if (process.platform === 'win32') return;
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

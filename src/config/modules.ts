import { messageOf, UserError } from '../errors.ts';

/** A function of the shop's own. `setting` is the key of shop.yaml that names its file. */
export async function exportOf<Exported>(file: string, name: string, setting: string): Promise<Exported> {
  // Node by itself loads no enum, no import without its extension, and no ES module in a CommonJS package.
  const { createJiti } = await import('jiti');
  const exports = await createJiti(import.meta.url, { fsCache: false })
    .import<Record<string, unknown>>(file)
    .catch((error: unknown) => {
      throw new UserError(`Cannot load ${file}, which ${setting} names: ${messageOf(error)}`);
    });
  if (typeof exports[name] !== 'function')
    throw new UserError(`${setting} names ${file}, which must export a function called ${name}.`);
  return exports[name] as Exported;
}

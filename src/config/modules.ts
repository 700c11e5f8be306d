import { pathToFileURL } from 'node:url';
import { messageOf, UserError } from '../errors.ts';

/** A function of the shop's own. `setting` is the key of shop.yaml that names its file. */
export async function exportOf<Exported>(file: string, name: string, setting: string): Promise<Exported> {
  const exports = (await import(pathToFileURL(file).href).catch((error: unknown) => {
      throw new UserError(`Cannot load ${file}, which ${setting} names: ${messageOf(error)}`);
})) as Record<string, unknown>;
  if (typeof exports[name] !== 'function')
    throw new UserError(`${setting} names ${file}, which must export a function called ${name}.`);
  return exports[name] as Exported;
}

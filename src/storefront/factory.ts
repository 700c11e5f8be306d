import { exportOf } from '../config/modules.ts';
import { UserError } from '../errors.ts';

/** What a shop's module exports. `builtIn` is Evertill's own backend: spread it to replace only some methods. */
export type BackendFactory<Backend> = (given: {
  builtIn: Backend;
  currency: string;
}) => Backend | Promise<Backend>;

export interface BackendChoice<Backend> {
  name: 'storefront' | 'merchant';
  /** The shop's module, if it has one. */
  file: string | undefined;
  builtIn: Backend;
  required: readonly (keyof Backend & string)[];
  currency: string;
}

/** A missing method stops the start, and not a buyer's call. */
export async function chooseBackend<Backend extends object>(
  choice: BackendChoice<Backend>,
): Promise<Backend> {
  const { name, file, builtIn, required, currency } = choice;
  if (!file) return builtIn;
  const factory = await exportOf<BackendFactory<Backend | undefined>>(file, name, `${name}.backend`);
  const backend = await factory({ builtIn: spreadable(builtIn), currency });
  const missing = required.filter((method) => typeof backend?.[method] !== 'function');
  if (!backend || missing.length > 0)
    throw new UserError(`The backend in ${file} lacks ${missing.join(', ')}.`);
  return backend;
}

/** Spreading an instance would leave its methods behind. */
function spreadable<Backend extends object>(instance: Backend): Backend {
  const methods: Record<string, unknown> = {};
  for (
    let level = Reflect.getPrototypeOf(instance);
    level && level !== Object.prototype;
    level = Reflect.getPrototypeOf(level)
  ) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(level))) {
      if (typeof value === 'function' && name !== 'constructor')
        methods[name] ??= (value as () => unknown).bind(instance);
    }
  }
  return methods as Backend;
}

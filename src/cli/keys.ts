import { Command } from 'commander';
import { UserError } from '../errors.ts';
import { generateEncryptionKey, parseKeyRing, retireKey } from '../secrets/encryption-keys.ts';
import { dataOption } from './options.ts';

interface Flags {
  data: string;
}

export function keysCommand(): Command {
  const keys = new Command('keys').description('manage the keys that encrypt workflow history');
  keys
    .command('generate')
    .description('print a new key for EVERTILL_ENCRYPTION_KEYS')
    .action(() => console.log(generateEncryptionKey()));
  keys
    .command('rotate')
    .description(
      "encrypt with a new key from the next start of `dev`, keeping the folder's older keys for reading",
    )
    .addOption(dataOption())
    .action(rotate);
  keys
    .command('retire')
    .description(
      'let Evertill start without a key; histories that it encrypted become unreadable once it is gone',
    )
    .argument('<id>', "the key's id")
    .addOption(dataOption())
    .action(retire);
  return keys;
}

async function rotate({ data }: Flags): Promise<void> {
  if (process.env.EVERTILL_SECRET) {
    throw new UserError(
      'With `serve`, put the output of `evertill keys generate` into EVERTILL_ENCRYPTION_KEYS.',
    );
  }
  const { readSecrets, writeSecrets } = await import('../dev/data-folder.ts');
  const secrets = await readSecrets(data);
  const encryptionKeys = `${generateEncryptionKey()},${secrets.encryptionKeys}`;
  await writeSecrets(data, { ...secrets, encryptionKeys });
  console.log(`Restart \`evertill dev\` to encrypt with the key ${parseKeyRing(encryptionKeys)[0].id}.`);
}

async function retire(id: string, flags: Flags): Promise<void> {
  const { withDatabase } = await import('./deployment.ts');
  await withDatabase(flags, (database) => database.transaction((sql) => retireKey(sql, id)));
  console.log(`The key ${id} may now be removed.`);
}

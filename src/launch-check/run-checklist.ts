import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../errors.ts';
import { type Bench, Checklist } from './checklist.ts';

const SECRET_FIELDS = ['Authorization', 'number', 'cvc'];

/** Runs every check, says how each went, and writes its log. Returns how many failed. */
export async function runChecklist(
  bench: Bench,
  folder: string,
  say: (line: string) => void,
): Promise<number> {
  await mkdir(folder, { recursive: true });
  const exchanges: object[] = [];
  bench.agent.onExchange = bench.wallet.psp.onExchange = (exchange) => exchanges.push(exchange);

  const checklist = new Checklist(bench);
  let failures = 0;
  for (const [index, [name, check]] of Object.entries(checklist.checks).entries()) {
    const { result, reason } = await check().then(
      (reason) => ({ result: reason ? 'not checked' : 'passed', reason }),
      (error: unknown) => ({ result: 'FAILED', reason: messageOf(error) }),
    );
    if (result === 'FAILED') failures += 1;
    say(`${result.padEnd(13)}${name}${reason ? `: ${reason}` : ''}`);

    const webhooks = name.includes('webhooks') ? bench.webhooks : undefined;
    const log = { check: name, result, reason, exchanges: exchanges.splice(0), webhooks };
    const file = `${String(index + 1).padStart(2, '0')}-${name.toLowerCase().replace(/[^a-z]+/g, '-')}.json`;
    await writeFile(join(folder, file), JSON.stringify(log, withoutSecrets, 2));
  }
  for (const id of checklist.opened) await bench.wallet.cancel(id);
  return failures;
}

function withoutSecrets(name: string, value: unknown): unknown {
  return SECRET_FIELDS.includes(name) ? '[removed]' : value;
}

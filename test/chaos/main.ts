import { Command, Option } from 'commander';
import { type ChaosPlan, runChaos } from './run.ts';
import { SAFEGUARDS } from './sabotage.ts';

const plan = new Command('npm run chaos --')
  .description('Run buyers against real processes that are killed and fail, then audit the books.')
  .option('--seed <n>', 'seeds every choice', Number, 1)
  .option('--purchases <n>', 'how many purchases to make', Number, 2000)
  .option('--kills <n>', 'how many times to kill -9', Number, 50)
  .option('--postgres', 'use a PostgreSQL server in place of SQLite')
  .option('--replicas <n>', 'how many API processes, and how many workers', Number, 1)
  .option('--restarts <n>', 'how many times to crash and restart PostgreSQL', Number, 0)
  .option('--deploys <n>', 'how many rolling deploys to make', Number, 0)
  .option('--buyers <n>', 'how many buy at once', Number, 32)
  .option('--error-rate <fraction>', 'of PSP calls and webhooks that get a 500', Number, 0.1)
  .option('--lost-reply-rate <fraction>', 'of PSP calls that take effect and get no answer', Number, 0.1)
  .option(
    '--hooks',
    "use the example's service for stock, shipping, tax and orders, failing at the error rate",
  )
  .option('--settle-ms <n>', 'how long retries may take once the faults end', Number, 180_000)
  .addOption(
    new Option('--without <safeguard>', 'remove a safeguard, to see the audit fail').choices(SAFEGUARDS),
  )
  .parse()
  .opts<ChaosPlan>();

const { faults, counts } = await runChaos(plan, console.log);
console.log(counts);
console.log([...faults.slice(0, 50), `${faults.length} faults`].join('\n'));
process.exit(faults.length > 0 ? 1 : 0);

// Times `evertill feed export` of a generated catalog, in each format.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { EVERTILL, generateCatalog, PRINT_PEAK } from './import.ts';

const SHOP = fileURLToPath(new URL('../examples/demo-shop', import.meta.url));
const VARIANTS = 100_000;
const TARGET = { seconds: 10, megabytes: 300 };
const FEEDS = [
  ['acp', 'jsonl'],
  ['openai', 'jsonl'],
  ['openai', 'csv'],
  ['openai', 'csv.gz'],
  ['google', 'xml'],
  ['google', 'tsv'],
] as const;

const folder = await mkdtemp(join(tmpdir(), 'evertill-feed-'));

async function evertill(...args: string[]): Promise<string> {
  const command = ['--import', PRINT_PEAK, EVERTILL, ...args, '--data', folder, '--shop', SHOP];
  return (await promisify(execFile)(process.execPath, command)).stderr.trim();
}

try {
  await generateCatalog(join(folder, 'catalog.csv'), { variants: VARIANTS });
  await evertill('catalog', 'import', join(folder, 'catalog.csv'));
  const results = [];
  for (const [format, type] of FEEDS) {
    const file = join(folder, `feed.${type}`);
    const start = performance.now();
    const report = await evertill('feed', 'export', '--format', format, '--out', file);
    const seconds = Number(((performance.now() - start) / 1000).toFixed(1));
    if (!report.includes(`Exported ${VARIANTS} items`)) throw new Error(report);
    const megabytes = Math.round((Number(report.split('\n').at(-1)) * 1024) / 1e6);
    if (!(seconds < TARGET.seconds && megabytes < TARGET.megabytes)) process.exitCode = 1;
    results.push({
      format,
      type,
      'file MB': Math.round((await stat(file)).size / 1e6),
      seconds,
      'peak MB': megabytes,
    });
    await rm(file);
  }
  console.table(results);
  console.log(
    `Target of ${TARGET.seconds} s and ${TARGET.megabytes} MB: ${process.exitCode ? 'missed' : 'met'}`,
  );
} finally {
  await rm(folder, { recursive: true });
}

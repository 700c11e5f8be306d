import { loadShop } from '../config/shop.ts';
import { readDevInfo } from '../dev/data-folder.ts';
import { checkCatalogFile, checkStoredCatalog } from '../doctor/catalog.ts';
import { fail, type Finding, ok, warn } from '../doctor/finding.ts';
import { checkKeys, checkProvider, checkPublicUrl } from '../doctor/services.ts';
import { checkTemporal } from '../doctor/temporal.ts';
import { messageOf } from '../errors.ts';
import { temporalTargetOf } from '../temporal/client.ts';
import { type Deployment, type DeploymentFlags, openDeployment } from './deployment.ts';
import { fitToServe } from './run-serve.ts';
import { openExisting } from './shop-database.ts';

export interface DoctorFlags extends DeploymentFlags {
  test?: boolean;
  json?: boolean;
}

const START_DEV = 'Start `evertill dev` on this data folder.';

class Report {
  readonly findings: (Finding & { area: string })[] = [];

  add(area: string, ...findings: Finding[]): void {
    this.findings.push(...findings.map((finding) => ({ area, ...finding })));
  }

  /** Whatever the work throws becomes a failure with this fix. */
  async attempt<Value>(
    area: string,
    fix: string,
    work: () => Value | Promise<Value>,
  ): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      this.add(area, fail(messageOf(error) || String((error as NodeJS.ErrnoException).code), fix));
      return undefined;
    }
  }

  async check(area: string, fix: string, work: () => Promise<Finding[]>): Promise<void> {
    this.add(area, ...((await this.attempt(area, fix, work)) ?? []));
  }
}

export async function runDoctor(flags: DoctorFlags): Promise<void> {
  const report = new Report();
  await examine(report, flags);
  const { findings } = report;
  console.log(flags.json ? JSON.stringify({ findings }) : findings.map(describe).join('\n'));
  process.exitCode = findings.some(({ level }) => level === 'fail') ? 1 : 0;
}

async function examine(report: Report, flags: DoctorFlags): Promise<void> {
  const deployment = await report.attempt(
    'keys',
    'For production, set the variables in docs/configuration.md. Until then, Temporal, the PSP and the URL go unchecked.',
    () => openDeployment(flags),
  );
  const shop = await report.attempt(
    'config',
    'Correct it and run this again: the other checks need it.',
    () => (deployment ? deployment.loadShop() : loadShop(flags.shop ?? '.')),
  );
  if (!shop) return;
  report.add('config', ok(`${shop.name} sells in ${shop.currency}.`));
  if (shop.tax.rates.length === 0 && !shop.systems?.tax) {
    report.add(
      'config',
      warn('shop.yaml has no tax rate.', 'If tax is due, add tax.rates: see docs/pricing.md.'),
    );
  }
  if (deployment && !deployment.isDev) {
    await report.attempt('config', '`evertill serve` will not start until this is changed.', () =>
      fitToServe(shop, !!flags.test),
    );
  }

  const { catalog } = shop;
  if (catalog) {
    await report.check('catalog', 'Correct the file, or `catalog` in shop.yaml: see docs/catalog.md.', () =>
      checkCatalogFile(catalog, shop.currency),
    );
  }
  const database = await report.attempt('catalog', 'Check DATABASE_URL, or --data and its permissions.', () =>
    openExisting(flags.data),
  );
  if (database) report.add('catalog', ...(await checkStoredCatalog(database.read, shop)));
  if (deployment) {
    await report.check('keys', 'docs/configuration.md describes each variable.', () =>
      checkKeys(shop, deployment.environment, database),
    );
  }
  await database?.close();
  if (!deployment) return;

  const { isDev, environment } = deployment;
  const fix = (inProduction: string): string => (isDev ? START_DEV : inProduction);
  await report.check(
    'temporal',
    fix('Check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, TEMPORAL_TLS and TEMPORAL_API_KEY.'),
    () => checkTemporal(temporalTargetOf(environment)),
  );
  await report.check('psp', fix("Check the PSP's key, and that this machine can reach the PSP."), () =>
    checkProvider(shop, environment),
  );
  const url = shop.publicUrl ?? (await devUrl(deployment));
  if (url) {
    await report.check(
      'url',
      fix(`Run \`evertill serve\`, and check the DNS, the certificate and the proxy of ${url}.`),
      () => checkPublicUrl(url),
    );
  }
}

async function devUrl({ isDev, dataFolder }: Deployment): Promise<string | undefined> {
  return isDev ? (await readDevInfo(dataFolder)).url : undefined;
}

function describe(finding: Finding & { area: string }): string {
  const label = `${finding.level.padEnd(6)}${finding.area.padEnd(10)}`;
  const text = finding.level === 'ok' ? finding.text : `${finding.text}\nFix: ${finding.fix}`;
  return label + text.replaceAll('\n', `\n${' '.repeat(label.length)}`);
}

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { readSecrets } from '../../src/dev/data-folder.ts';
import { eventually, evertill } from '../support/processes.ts';
import { DevShop, type Json, makeShopFolder } from '../support/shop.ts';

let shop: DevShop;
beforeAll(async () => void (shop = await DevShop.start()));
afterAll(() => shop.close());

/** Examines the running shop as production would be: by variables, with these changes. */
async function examine(settings: object, variables: object, ...flags: string[]) {
  const { secret, encryptionKeys } = await readSecrets(shop.data);
  const folder = await makeShopFolder({ publicUrl: shop.info.url, ...settings });
  const { code, stdout } = await evertill(
    ['doctor', '--json', '--shop', join(folder, 'shop'), '--data', shop.data, ...flags],
    {
      EVERTILL_SECRET: secret,
      EVERTILL_ENCRYPTION_KEYS: encryptionKeys,
      EVERTILL_OPERATOR_KEY: shop.info.operatorKey,
      EVERTILL_SANDBOX_URL: shop.info.pspUrl,
      EVERTILL_SANDBOX_KEY: shop.info.pspKey,
      TEMPORAL_ADDRESS: shop.info.temporalAddress,
      ...variables,
    },
  );
  await rm(folder, { recursive: true });
  const { findings } = JSON.parse(stdout);
  const at = (wanted: string): string[] =>
    findings.flatMap(({ level, area, text, fix }: Json) =>
      level === wanted ? `${area}: ${text} ${fix}` : [],
    );
  return { code, failures: at('fail'), warnings: at('warn') };
}

const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));

test('a running dev shop passes every check', async () => {
  await shop.buy(await shop.addProduct());
  const { code, stdout } = await shop.run('doctor');
  for (const area of ['config', 'catalog', 'keys', 'temporal', 'psp', 'url']) {
    expect(stdout).toMatch(new RegExp(`^ok +${area} `, 'm'));
  }
  expect(code).toBe(0);
});

test('each broken part is named with its fix, in one run', async () => {
  const { code, failures } = await examine(
    { publicUrl: shop.info.pspUrl, catalog: 'absent.csv', shipping: { options: [] } },
    { EVERTILL_SECRET: 'x'.repeat(32), EVERTILL_SANDBOX_KEY: 'wrong', TEMPORAL_NAMESPACE: 'absent' },
  );
  expect(code).toBe(1);
  expect(failures).toEqual(
    like(
      /^config: publicUrl must use HTTPS/,
      /^catalog: .*absent\.csv/,
      /^catalog: .*need shipping.*shipping\.options/,
      /^keys: EVERTILL_SECRET is not the one/,
      /^temporal: .*absent.*TEMPORAL_NAMESPACE/,
      /^psp: .*401.*key/,
      /^url: .*not as Evertill does/,
    ),
  );
});

test('a namespace with a short retention, no search attributes and no worker fails', async () => {
  const connection = await Connection.connect({ address: shop.info.temporalAddress });
  const { workflowService } = connection;
  await workflowService.registerNamespace({
    namespace: 'brief',
    workflowExecutionRetentionPeriod: msToTs('2h'),
  });
  await eventually(() =>
    workflowService.describeTaskQueue({ namespace: 'brief', taskQueue: { name: 'any' } }),
  );
  await connection.close();
  expect((await examine({}, { TEMPORAL_NAMESPACE: 'brief' }, '--test')).failures).toEqual(
    like(/for 2 h.*--retention/, /CheckoutStatus, Protocol, Agent.*search-attribute create/, /No worker/),
  );
});

test('a tax class without a rate and a pause are warnings, and do not fail the run', async () => {
  await shop.addProduct({ tax_class: 'reduced-rate' });
  await shop.admin.send('PUT', '/pauses/shop', {});
  const { code, warnings } = await examine({}, {}, '--test');
  expect(warnings).toEqual(expect.arrayContaining(like(/standard one: reduced-rate/, /paused/)));
  expect(code).toBe(0);
});

test('faults in the variables and in the settings are both reported', async () => {
  const { failures } = await examine({ currency: 'Dollars' }, { EVERTILL_OPERATOR_KEY: 'short' });
  expect(failures).toEqual(like(/EVERTILL_OPERATOR_KEY: must have 32/, /line \d+, currency/));
});

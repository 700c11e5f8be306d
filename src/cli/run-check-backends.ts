import { pino } from 'pino';
import { merchantContract } from '../backend-contract/merchant.ts';
import { storefrontContract } from '../backend-contract/storefront.ts';
import { messageOf, UserError } from '../errors.ts';
import { shopUrl } from './admin-client.ts';
import { assemble } from './assemble.ts';
import { type DeploymentFlags, openDeployment } from './deployment.ts';

export interface BackendCheckFlags extends DeploymentFlags {
  customer?: string;
  country: string;
  region: string;
  postcode: string;
}

export async function checkBackends(familyId: string, flags: BackendCheckFlags): Promise<void> {
  const deployment = await openDeployment(flags);
  if (!deployment.isDev)
    throw new UserError('This check applies changes, so it runs only on the data folder of `evertill dev`.');
  const shop = { ...(await deployment.loadShop()), publicUrl: await shopUrl(flags) };
  const assembly = await assemble({
    shop,
    // The running shop has the metrics port.
    environment: { ...deployment.environment, EVERTILL_METRICS_ADDRESS: undefined },
    dataFolder: flags.data,
    log: pino({ level: 'warn' }, process.stderr),
    allowLoopback: true,
  });
  const destination = { country: flags.country, region: flags.region, postal_code: flags.postcode };
  const contracts = {
    storefront: storefrontContract(assembly.storefront.backend, {
      familyId,
      customerId: flags.customer,
      destination,
    }),
    merchant: merchantContract(assembly.merchant.backend, { familyId, currency: shop.currency }),
  };

  let failures = 0;
  for (const [backend, rules] of Object.entries(contracts)) {
    for (const rule of rules) {
      try {
        await rule.check();
        console.log(`passed       ${backend}: ${rule.name}`);
      } catch (error) {
        failures += 1;
        console.log(
          `FAILED       ${backend}: ${rule.name}\n${messageOf(error).replace(/^/gm, ' '.repeat(15))}`,
        );
      }
    }
  }
  if (!flags.customer) console.log("not checked  storefront: customers' orders, which needs --customer");
  console.log(`\n${failures} failed.`);
  await assembly.close();
  // A shop's own backend has no way to be closed, and may hold connections.
  process.exit(failures > 0 ? 1 : 0);
}

import { listProducts } from '../catalog/product-store.ts';
import { availableUnits } from '../catalog/product.ts';
import { AcpBuyer, SAMPLE_ADDRESS, SANDBOX_CARDS } from '../client/acp-buyer.ts';
import { purchase } from '../client/purchase.ts';
import { readDevInfo } from '../dev/data-folder.ts';
import { messageOf, UserError } from '../errors.ts';
import { checkoutWorkflowId, workflowUrl } from '../temporal/names.ts';
import { commandLine } from './options.ts';
import { openExisting } from './shop-database.ts';

const PRODUCTS_LOOKED_AT = 5000;

export interface BuyFlags {
  quantity: number;
  card: string;
  country?: string;
  region?: string;
  postcode?: string;
  data: string;
}

export async function runBuy(item: string | undefined, flags: BuyFlags): Promise<void> {
  const dev = await readDevInfo(flags.data);
  const {
    country = SAMPLE_ADDRESS.country,
    region = SAMPLE_ADDRESS.state,
    postcode = SAMPLE_ADDRESS.postal_code,
  } = flags;
  const wish = {
    item: item ?? (await somethingInStock(flags.data)),
    quantity: flags.quantity,
    card: (SANDBOX_CARDS as Record<string, string>)[flags.card] ?? flags.card,
    address: { country, state: region, postal_code: postcode },
  };
  const session = await purchase(new AcpBuyer(dev), wish, console.log).catch((error: unknown) => {
    const isDown = (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
    throw new UserError(
      isDown ? `Nothing answers at ${dev.url}. Start \`evertill dev\` first.` : messageOf(error),
    );
  });

  if (!session.order) console.log('\nNo order was placed.');
  console.log(`Workflow: ${workflowUrl(dev.temporalUiUrl, 'default', checkoutWorkflowId(session.id))}`);
  console.log(`Story:    ${commandLine(['explain', session.id], flags.data)}`);
  process.exitCode = session.order ? 0 : 1;
}

async function somethingInStock(dataFolder: string): Promise<string> {
  const database = await openExisting(dataFolder);
  const products = await listProducts(database.read, '', PRODUCTS_LOOKED_AT).finally(() => database.close());
  const inStock = products.filter((product) => product.kind !== 'family' && availableUnits(product) > 0);
  const chosen = inStock.find(({ title }) => /t-shirt/i.test(title)) ?? inStock[0];
  if (!chosen) throw new UserError('Nothing in stock was found. Name an item, or import a catalog.');
  return chosen.id;
}

// Times `evertill catalog import` on generated catalogs, while this process sells from the same database.
import { execFile } from 'node:child_process';
import { createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { ImportReport } from '../src/catalog/import/import-catalog.ts';
import type { Database } from '../src/db/database.ts';
import { openShopDatabase } from '../src/db/shop-database.ts';

export const EVERTILL = fileURLToPath(new URL('../bin/evertill.js', import.meta.url));
export const PRINT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const TARGET = { seconds: 20, megabytes: 400 };

const COLORS = ['Black', 'Navy'];
const SIZES = ['XS', 'S', 'M', 'L', 'XL'];
const FAMILY_SIZE = COLORS.length * SIZES.length;
const STOCK = 1_000_000;

export interface CatalogShape {
  variants: number;
  /** Shopify describes a family once; a Google feed repeats itself for every variant. */
  format?: 'shopify' | 'google';
  /** Added to every price, in cents. */
  markup?: number;
}

/** The id of a generated variant, counted from 0. Each is on sale in USD with a stock of a million. */
export function generatedId(index: number): string {
  const { handle, color, size } = variantAt(index, 0);
  return [handle, color, size].join('--').toLowerCase();
}

/** Writes a catalog of families with ten variants each. */
export function generateCatalog(file: string, { variants, format, markup = 0 }: CatalogShape): Promise<void> {
  return pipeline((format === 'google' ? googleFeed : shopifyCsv)(variants, markup), createWriteStream(file));
}

function variantAt(index: number, markup: number) {
  const family = Math.floor(index / FAMILY_SIZE);
  return {
    handle: `shirt-${family}`,
    title: `Shirt no. ${family}`,
    description: `Shirt no. ${family} is cut from cotton that’s brushed on both sides. `.repeat(8),
    color: COLORS[index % COLORS.length],
    size: SIZES[Math.floor(index / COLORS.length) % SIZES.length],
    price: ((1500 + (family % 5000) + markup) / 100).toFixed(2),
    image: `https://shop.example.com/images/shirt-${family}.jpg`,
  };
}

function* shopifyCsv(variants: number, markup: number): Generator<string> {
  yield (
    'Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Status,Option1 Name,Option2 Name,Image Src,' +
    'Option1 Value,Option2 Value,Variant SKU,Variant Grams,Variant Inventory Tracker,Variant Inventory Qty,' +
    'Variant Inventory Policy,Variant Price,Cost per item,Variant Requires Shipping,Variant Taxable\n'
  );
  for (let index = 0; index < variants; index++) {
    const { handle, title, description, color, size, price, image } = variantAt(index, markup);
    const product =
      index % FAMILY_SIZE === 0
        ? `${title},"<p>${description}</p>",Example,Shirts,"cotton, basics",true,active,Color,Size,${image}`
        : ','.repeat(9);
    yield `${handle},${product},${color},${size},SKU-${index},200,shopify,${STOCK},deny,${price},6.00,true,true\n`;
  }
}

function* googleFeed(variants: number, markup: number): Generator<string> {
  yield '<?xml version="1.0"?>\n<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>\n';
  for (let index = 0; index < variants; index++) {
    const { handle, image, ...variant } = variantAt(index, markup);
    const fields = Object.entries({
      ...variant,
      id: generatedId(index),
      item_group_id: handle,
      link: `https://shop.example.com/products/${handle}?variant=${index}`,
      image_link: image,
      price: `${variant.price} USD`,
      availability: 'in_stock',
      quantity: STOCK,
    });
    yield `<item>${fields.map(([name, value]) => `<g:${name}>${value}</g:${name}>`).join('')}</item>\n`;
  }
  yield '</channel></rss>\n';
}

/** Sells a unit every 20 ms until the import ends. */
async function sellDuring(
  database: Database,
  running: Promise<unknown>,
): Promise<{ sold: number; wait: number }> {
  const ended = running.then(
    () => true,
    () => true,
  );
  const sales = { sold: 0, wait: 0 };
  while (!(await Promise.race([ended, sleep(20, false)]))) {
    const start = performance.now();
    const rows = await database.transaction(
      (sql) => sql`UPDATE products SET stock = stock - 1 WHERE id = ${generatedId(0)} RETURNING id`,
    );
    sales.sold += rows.length;
    sales.wait = Math.max(sales.wait, performance.now() - start);
  }
  return sales;
}

async function measure(shape: CatalogShape): Promise<Record<string, string | number>[]> {
  const folder = await mkdtemp(join(tmpdir(), 'evertill-import-'));
  const file = join(folder, 'catalog');
  const database = await openShopDatabase(folder);
  const results = [];
  let sold = 0;
  try {
    for (const [run, markup] of Object.entries({ first: 0, unchanged: 0, 'all repriced': 100 })) {
      await generateCatalog(file, { ...shape, markup });
      const command = [EVERTILL, 'catalog', 'import', file, '--data', folder, '--currency', 'USD', '--json'];
      const start = performance.now();
      const running = promisify(execFile)(process.execPath, ['--import', PRINT_PEAK, ...command], {
        maxBuffer: 2 ** 28,
      });
      const sales = await sellDuring(database, running);
      const { stdout, stderr } = await running;
      const seconds = (performance.now() - start) / 1000;
      const report = JSON.parse(stdout) as ImportReport;
      const megabytes = Math.round((Number(stderr) * 1024) / 1e6);

      sold += sales.sold;
      const [row] = await database.read<{
        stock: number;
      }>`SELECT stock FROM products WHERE id = ${generatedId(0)}`;
      if (row?.stock !== STOCK - sold)
        throw new Error(`Sold ${sold} of ${STOCK}, but ${row?.stock} are left`);
      if (report.variants !== shape.variants) throw new Error(`Imported ${report.variants} variants`);
      if (!(seconds < TARGET.seconds && megabytes < TARGET.megabytes)) process.exitCode = 1;
      results.push({
        ...shape,
        'file MB': Math.round((await stat(file)).size / 1e6),
        run,
        seconds: Number(seconds.toFixed(1)),
        'peak MB': megabytes,
        'final lock ms': report.lockMilliseconds ?? NaN,
        'slowest sale ms': Math.round(sales.wait),
      });
    }
  } finally {
    await database.close();
    await rm(folder, { recursive: true });
  }
  return results;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const results = [];
  for (const format of ['shopify', 'google'] as const) {
    for (const variants of [10_000, 100_000]) results.push(...(await measure({ format, variants })));
  }
  console.table(results);
  console.log(
    `Target of ${TARGET.seconds} s and ${TARGET.megabytes} MB: ${process.exitCode ? 'missed' : 'met'}`,
  );
}

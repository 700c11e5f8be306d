import { createWriteStream } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setFlagsFromString } from 'node:v8';
import { createGzip } from 'node:zlib';
import type { ShopConfig } from '../config/shop-schema.ts';
import { loadShop } from '../config/shop.ts';
import { readSetting } from '../db/settings-store.ts';
import { messageOf, UserError } from '../errors.ts';
import { FeedExport, type FeedFormat, type FileTypeName, FORMAT_FILE_TYPES } from '../feeds/export.ts';
import { homeCountry } from '../feeds/flat-feeds.ts';
import { type DeploymentFlags, openDeployment } from './deployment.ts';
import { openExisting } from './shop-database.ts';

export interface FeedFlags extends DeploymentFlags {
  format: FeedFormat;
  out?: string;
  feedId?: string;
}

export async function runFeedExport(flags: FeedFlags): Promise<void> {
  const { format, out, feedId, data } = flags;
  const type = fileTypeOf(flags);
  if (feedId && (format !== 'acp' || !out))
    throw new UserError('--feed-id goes with --format acp and --out.');
  const shop = await (flags.shop ? loadShop(flags.shop) : (await openDeployment(flags)).loadShop());

  // Each page is garbage once written, which V8 by default would be slow to notice.
  setFlagsFromString('--heap-growing-percent=25');
  const database = await openExisting(data);
  const feed = new FeedExport(database.read, shop);
  try {
    const currency = (await readSetting(database.read, 'currency')) ?? shop.currency;
    if (currency !== shop.currency) {
      throw new UserError(`${data} holds prices in ${currency}, but the shop sells in ${shop.currency}.`);
    }
    await (out ? writeWhole(out, feed.text(format, type)) : print(feed.text(format, type)));
  } finally {
    await database.close();
  }
  if (out && feedId) await writeMetadata(join(dirname(out), 'metadata.json'), feedId, shop);

  console.error(`Exported ${feed.items} items.`);
  for (const [fault, { count, example }] of feed.gaps) {
    console.error(`Warning: ${count} have ${fault}, such as ${example}. The receiver will refuse them.`);
  }
}

function fileTypeOf({ format, out }: FeedFlags): FileTypeName {
  const types = FORMAT_FILE_TYPES[format];
  const type = out
    ? types.find((name) => extname(out.replace(/\.gz$/, '')).toLowerCase() === `.${name}`)
    : types[0];
  if (type) return type;
  throw new UserError(
    `For the ${format} format, --out must end in ${types.map((name) => `.${name}`).join(' or ')}.`,
  );
}

function print(text: AsyncIterable<string>): Promise<void> {
  return pipeline(text, process.stdout).catch((error: unknown) => {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code === 'EPIPE') process.exit();
    throw error;
  });
}

/** A feed file replaces everything that its receiver has, so half of one must never be seen. */
async function writeWhole(file: string, text: AsyncIterable<string>): Promise<void> {
  const draft = `${file}.${process.pid}.partial`;
  try {
    const target = createWriteStream(draft, { flush: true });
    await (file.endsWith('.gz') ? pipeline(text, createGzip(), target) : pipeline(text, target));
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new UserError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

function writeMetadata(file: string, id: string, shop: ShopConfig): Promise<void> {
  const metadata = { id, target_country: homeCountry(shop), updated_at: new Date().toISOString() };
  return writeFile(file, `${JSON.stringify(metadata)}\n`);
}

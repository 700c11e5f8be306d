import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { DATE_ORDERS, DECIMAL_MARKS, WEIGHT_UNITS } from '../../src/catalog/import/choices.ts';
import { importCatalog, type ImportReport } from '../../src/catalog/import/import-catalog.ts';
import { importOptionsOf } from '../../src/catalog/import/settings.ts';
import { UserError } from '../../src/errors.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { type AdminRoute, route } from './route.ts';

/** An import shares its process with checkouts. The command has no limit. */
const MAX_FILE_MB = 20;
const SAMPLE_SIZE = 50;

const flag = z.stringbool().default(false);
const sample = <Item extends z.ZodType>(item: Item): z.ZodType<{ count: number; first: z.output<Item>[] }> =>
  z.object({ count: z.int(), first: z.array(item).describe(`At most ${SAMPLE_SIZE}`) });
const ids = sample(z.string());
const notes = sample(z.object({ row: z.int(), reason: z.string() }));

export const importShape = z.object({
  dry_run: z.boolean(),
  format: z.string(),
  source: z.string(),
  plain: z.int(),
  families: z.int(),
  variants: z.int(),
  added: ids,
  changed: ids,
  taken_off_sale: ids,
  unchanged: z.int(),
  stock_kept: z.int(),
  skipped: notes,
  warnings: notes,
  refusal: z.string().optional().describe('Why a real import would refuse the file that this dry run read'),
});

export const importRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/imports',
    summary: `Import a catalog file of up to ${MAX_FILE_MB} MB, sent as the body, as \`evertill catalog import\` does.`,
    scope: 'catalog:write',
    takesFile: true,
    input: z.strictObject({
      dry_run: flag,
      replace_stock: flag,
      keep_missing: flag,
      allow_shrink: flag,
      allow_free: flag,
      source: z.string().min(1).max(64).optional(),
      encoding: z.string().max(64).optional(),
      decimal_mark: z.enum(DECIMAL_MARKS).optional(),
      date_order: z.enum(DATE_ORDERS).optional(),
      weight_unit: z.enum(WEIGHT_UNITS).optional(),
    }),
    output: importShape,
    async handle({ database, shop }, { input, upload }) {
      const folder = await mkdtemp(join(tmpdir(), 'evertill-import-'));
      const file = join(folder, 'catalog');
      try {
        await pipeline(limited(upload), createWriteStream(file));
        const { encoding, decimal_mark: decimalMark, date_order: dateOrder, weight_unit: weightUnit } = input;
        const report = await importCatalog({
          ...importOptionsOf({
            file,
            encoding,
            decimalMark,
            dateOrder,
            weightUnit,
            allowFree: input.allow_free,
          }),
          database,
          currency: shop.currency,
          source: input.source,
          dryRun: input.dry_run,
          replaceStock: input.replace_stock,
          keepMissing: input.keep_missing,
          allowShrink: input.allow_shrink,
        });
        return viewOf(report);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        throw new HttpError(422, 'file_refused', error.message.replaceAll(file, 'The file'));
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
  }),
];

async function* limited(upload: Readable | undefined): AsyncIterable<Buffer> {
  let bytes = 0;
  // Left open on a refusal, or the answer could not be sent.
  for await (const chunk of (upload?.iterator({ destroyOnReturn: false }) ?? []) as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_FILE_MB * 2 ** 20) {
      const message = `The file is over ${MAX_FILE_MB} MB. Import it with \`evertill catalog import\`.`;
      throw new HttpError(413, 'request_too_large', message);
    }
    yield chunk;
  }
}

function viewOf({ changes, ...report }: ImportReport): z.output<typeof importShape> {
  const { format, source, plain, families, variants, refusal } = report;
  const sampleOf = <Item>(all: Item[] = []): { count: number; first: Item[] } => ({
    count: all.length,
    first: all.slice(0, SAMPLE_SIZE),
  });
  return {
    dry_run: report.dryRun,
    format,
    source,
    plain,
    families,
    variants,
    added: sampleOf(changes?.added),
    changed: sampleOf(changes?.changed),
    taken_off_sale: sampleOf(changes?.takenOffSale),
    unchanged: changes?.unchanged ?? 0,
    stock_kept: changes?.stockKept ?? 0,
    skipped: sampleOf(report.skipped),
    warnings: sampleOf(report.warnings),
    refusal,
  };
}

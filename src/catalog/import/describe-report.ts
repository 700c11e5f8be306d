import type { RowNote } from './draft.ts';
import type { ImportReport } from './import-catalog.ts';

const IDS_SHOWN = 8;
const REASONS_SHOWN = 20;

/** A report for a person to read. Long lists are cut: the JSON has them whole. */
export function describeReport(report: ImportReport): string {
  const { format, currency, plain, families, variants, purchasable, items, changes, dryRun } = report;
  const lines = [
    `Read a ${format} catalog${currency ? ` in ${currency}` : ''}: ` +
      `${plain} plain products, ${families} families, ${variants} variants.`,
    `By the file, ${purchasable} of ${items.length} are on sale and in stock.`,
    ...describeNotes('Skipped', report.skipped),
    ...describeNotes('Warnings', report.warnings),
  ];
  if (changes) {
    lines.push(
      describeIds(dryRun ? 'To add' : 'Added', changes.added),
      describeIds(dryRun ? 'To change' : 'Changed', changes.changed),
      describeIds(dryRun ? 'To take off sale' : 'Taken off sale', changes.takenOffSale),
      `Unchanged: ${changes.unchanged}`,
    );
  }
  if (changes?.stockKept) {
    lines.push(`Stock left alone where the file differs: ${changes.stockKept} (see --replace-stock)`);
  }
  if (report.refusal) lines.push(`A real import would refuse this file. ${report.refusal}`);
  if (dryRun) lines.push('This was a dry run: nothing was written.');
  return lines.join('\n');
}

function describeIds(label: string, ids: string[]): string {
  return `${label}: ${ids.length}${ids.length > 0 ? ` (${some(ids)})` : ''}`;
}

function describeNotes(label: string, notes: RowNote[]): string[] {
  if (notes.length === 0) return [];
  const reasons = [...Map.groupBy(notes, ({ reason }) => reason)];
  const lines = reasons
    .slice(0, REASONS_SHOWN)
    .map(
      ([reason, rows]) =>
        `  ${rows.length > 1 ? 'rows' : 'row'} ${some(rows.map(({ row }) => row))}: ${reason}`,
    );
  return [
    `${label}: ${notes.length}`,
    ...lines,
    ...(reasons.length > REASONS_SHOWN ? ['  --json lists the rest'] : []),
  ];
}

function some(values: (string | number)[]): string {
  const rest = values.length - IDS_SHOWN;
  return values.slice(0, IDS_SHOWN).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

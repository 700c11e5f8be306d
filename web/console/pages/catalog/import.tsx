import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useWriter } from '../../data/hooks.ts';
import type { ImportReport } from '../../data/types.ts';
import { Field, Form, type Values } from '../../ui/controls.tsx';
import { count, words } from '../../ui/format.tsx';
import { Card, Failure, Heading, Notice } from '../../ui/parts.tsx';

const FLAGS = {
  replace_stock: "Replace stored stock with the file's",
  keep_missing: 'Leave products that the file does not list on sale',
  allow_shrink: 'Accept a file that takes most of its source off sale',
  allow_free: 'Sell products whose price is zero',
};

const READINGS = {
  decimal_mark: ['point', 'comma'],
  date_order: ['dmy', 'mdy'],
  weight_unit: ['g', 'kg', 'oz', 'lb'],
};

interface Attempt {
  file: File;
  options: Values;
  report: ImportReport;
}

export function ImportPage(): ReactNode {
  const writer = useWriter();
  const [attempt, setAttempt] = useState<Attempt>();

  async function send(file: File, options: Values, isPreview: boolean): Promise<void> {
    const report = await writer.send<ImportReport>('/imports', {
      body: file,
      query: { ...options, dry_run: isPreview },
    });
    if (report) setAttempt({ file, options, report });
  }

  return (
    <>
      <Heading
        title="Import"
        back={['/catalog', 'Catalog']}
        about="A Shopify, WooCommerce or Magento export, or a Google, OpenAI or ACP feed. Nothing is written before you have seen the preview."
      />
      <div className="split reversed">
        <Card title="File">
          <Form
            className="stack"
            onChange={() => setAttempt(undefined)}
            onSend={({ file, ...options }) => send(file as unknown as File, options, true)}
          >
            {/* Frozen meanwhile, so that a preview always belongs to what the form shows. */}
            <fieldset className="stack" disabled={writer.isBusy}>
              <Field label="Catalog file" name="file" type="file" required />
              <Field
                label="Source"
                name="source"
                maxLength={64}
                hint="The set of products that the file replaces. By default, its format's name."
              />
              {Object.entries(FLAGS).map(([name, label]) => (
                <label key={name} className="choice">
                  <input type="checkbox" name={name} value="true" /> {label}
                </label>
              ))}
              <Readings />
            </fieldset>
            <button aria-disabled={writer.isBusy}>{writer.isBusy ? 'Reading…' : 'Preview'}</button>
          </Form>
        </Card>
        <div className="stack">
          <Failure error={writer.error} />
          {attempt && (
            <Report report={attempt.report}>
              <button
                className="primary"
                aria-disabled={writer.isBusy}
                onClick={() => void send(attempt.file, attempt.options, false)}
              >
                Import these changes
              </button>
            </Report>
          )}
        </div>
      </div>
    </>
  );
}

function Readings(): ReactNode {
  return (
    <details>
      <summary>How to read the file</summary>
      <div className="stack">
        <Field label="Encoding" name="encoding" placeholder="utf-8" />
        {Object.entries(READINGS).map(([name, choices]) => (
          <label key={name} className="field">
            {words(name)}
            <select name={name}>
              <option value="">Not stated</option>
              {choices.map((choice) => (
                <option key={choice}>{choice}</option>
              ))}
            </select>
          </label>
        ))}
      </div>
    </details>
  );
}

function Report({ report, children: confirm }: { report: ImportReport; children: ReactNode }): ReactNode {
  const { dry_run: isPreview, format, source, plain, families, variants, refusal, stock_kept: kept } = report;
  const changes = {
    [isPreview ? 'To add' : 'Added']: report.added,
    [isPreview ? 'To change' : 'Changed']: report.changed,
    [isPreview ? 'To take off sale' : 'Taken off sale']: report.taken_off_sale,
  };
  const notes = { 'Skipped rows': report.skipped, Warnings: report.warnings };
  return (
    <Card title={isPreview ? 'Preview' : 'Imported'}>
      <p className="muted">
        Format: {format}. Source: {source}. Plain products: {count(plain)}. Families: {count(families)}.
        Variants: {count(variants)}.
      </p>
      <dl className="figures">
        {Object.entries({ ...changes, Unchanged: { count: report.unchanged } }).map(([label, sample]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{count(sample.count)}</dd>
          </div>
        ))}
      </dl>
      {kept > 0 && (
        <Notice tone="plain">
          Products whose stored stock differs from the file's, and is kept: {count(kept)}
        </Notice>
      )}
      {Object.entries(changes).map(([label, { count, first }]) => (
        <Sample key={label} label={label} total={count} lines={first} />
      ))}
      {Object.entries(notes).map(([label, { count, first }]) => (
        <Sample
          key={label}
          label={label}
          total={count}
          lines={first.map(({ row, reason }) => `Row ${row}: ${reason}`)}
          isOpen
        />
      ))}
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      <div className="row end">
        {isPreview ? (
          !refusal && confirm
        ) : (
          <Link className="button" href="/catalog">
            See the catalog
          </Link>
        )}
      </div>
    </Card>
  );
}

function Sample({
  label,
  total,
  lines,
  isOpen,
}: {
  label: string;
  total: number;
  lines: string[];
  isOpen?: boolean;
}): ReactNode {
  if (total === 0) return null;
  return (
    <details open={isOpen}>
      <summary>
        {label} ({count(total)})
      </summary>
      <ul className="lines">
        {lines.map((line, at) => (
          <li key={at}>{line}</li>
        ))}
        {total > lines.length && <li>and {count(total - lines.length)} more</li>}
      </ul>
    </details>
  );
}

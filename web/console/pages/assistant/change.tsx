import type { ReactNode } from 'react';
import { path } from '../../data/client.ts';
import type { Change } from '../../data/types.ts';
import { Action } from '../../ui/action.tsx';
import { Time, words } from '../../ui/format.tsx';
import { Status } from '../../ui/parts.tsx';
import { Table } from '../../ui/table.tsx';

/** A staged change. Its reason may be a model's words, so the items, which are what is applied, always show. */
export function ChangeView({ change }: { change: Change }): ReactNode {
  const { kind, status, reason, staged_by, staged_at, decided_by, starts_at, ends_at } = change;
  return (
    <article className="change" aria-label={words(kind)}>
      <div className="between">
        <div>
          <p className="strong">
            {words(kind)} <Status of={status} />
          </p>
          <small>
            Staged by {staged_by.name} on <Time at={staged_at} />
            {decided_by && `, and ${status} by ${decided_by.name}`}
          </small>
        </div>
        {status === 'staged' && <Decide change={change} />}
      </div>
      {reason && <p>{reason}</p>}
      {starts_at && ends_at && (
        <p>
          Runs from <Time at={starts_at} /> to <Time at={ends_at} />
        </p>
      )}
      <Table
        rows={change.items.map((item, at) => ({ ...item, id: String(at) }))}
        columns={[
          {
            title: 'Item',
            is: 'wraps',
            cell: ({ target, title, field, note }) => (
              <>
                <p>{title ?? target}</p>
                <small>{[words(field), title && target, note].filter(Boolean).join(' · ')}</small>
              </>
            ),
          },
          { title: 'Before', is: 'wraps muted', cell: ({ before }) => before ?? '–' },
          { title: 'After', is: 'wraps strong', cell: ({ after }) => after ?? '–' },
        ]}
      />
    </article>
  );
}

function Decide({ change: { id, kind, items } }: { change: Change }): ReactNode {
  const what = `this ${words(kind).toLowerCase()}`;
  return (
    <div className="row">
      <Action
        label="Discard"
        question={`Discard ${what}?`}
        look="danger"
        scope="changes:write"
        route={path`/changes/${id}/reject`}
      >
        <p>Nothing in the shop changes.</p>
      </Action>
      <Action
        label="Apply"
        question={`Apply ${what}?`}
        look="primary"
        scope="catalog:write"
        route={path`/changes/${id}/approve`}
      >
        <p>{items.length === 1 ? 'Its item is' : `All ${items.length} items are`} written to the shop now.</p>
      </Action>
    </div>
  );
}

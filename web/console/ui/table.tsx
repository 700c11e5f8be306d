import type { MouseEvent, ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Query } from '../data/client.ts';
import { useApi, useParams } from '../data/hooks.ts';
import type { Page } from '../data/types.ts';
import { Loaded } from './parts.tsx';

export const PAGE_SIZE = 25;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** `number` and `actions` align right, `wide` is left out on a phone, and `text` takes the spare room and wraps. */
  is?: string;
}

interface TableProps<Row> {
  rows: Row[];
  columns: Column<Row>[];
  /** Makes the first cell a link, and the whole row its target. */
  href?: (row: Row) => string;
}

export function Table<Row extends { id: string }>({ rows, columns, href }: TableProps<Row>): ReactNode {
  const [, navigate] = useLocation();
  function follow({ target, currentTarget }: MouseEvent, row: Row): void {
    // A dialog's clicks bubble here too, from outside the row.
    const isOnRow = currentTarget.contains(target as Node) && !(target as Element).closest('a, button');
    if (href && isOnRow && getSelection()?.isCollapsed) navigate(href(row));
  }
  return (
    <table className={href && 'linked'}>
      <thead>
        <tr>
          {columns.map(({ title, is }) => (
            <th key={title} className={is}>
              {is === 'actions' ? <span className="unseen">{title}</span> : title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id} onClick={(event) => follow(event, row)}>
            {columns.map(({ title, cell, is }, at) => (
              <td key={title} className={is}>
                {href && at === 0 ? <Link href={href(row)}>{cell(row)}</Link> : cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** One of the admin API's lists, a page at a time. */
export function PagedTable<Row extends { id: string }>(
  props: Omit<TableProps<Row>, 'rows'> & { route: string; query: Query; empty: ReactNode },
): ReactNode {
  const [{ cursor }, change] = useParams();
  const query = { ...props.query, cursor, limit: PAGE_SIZE };
  return (
    <Loaded from={useApi<Page<Row>>(props.route, { query, keepsLast: true })}>
      {({ data, next_cursor: next }) => (
        <>
          {data.length > 0 ? <Table {...props} rows={data} /> : props.empty}
          {(cursor ?? next) && (
            <div className="row end">
              <button disabled={!cursor} onClick={() => change({})}>
                First page
              </button>
              <button disabled={!next} onClick={() => change({ cursor: next ?? undefined })}>
                Next
              </button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

import Package from 'lucide-react/dist/esm/icons/package';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../data/client.ts';
import { useCan, useParams } from '../../data/hooks.ts';
import type { Product } from '../../data/types.ts';
import { Action } from '../../ui/action.tsx';
import { Field, SearchBox } from '../../ui/controls.tsx';
import { count, useMoney } from '../../ui/format.tsx';
import { Empty, Heading, Status } from '../../ui/parts.tsx';
import { PauseSwitch } from '../../ui/pause-switch.tsx';
import { PagedTable } from '../../ui/table.tsx';

export function CatalogPage(): ReactNode {
  const [{ q }, change] = useParams();
  const money = useMoney();
  return (
    <>
      <Heading title="Catalog">
        {useCan('catalog:write') && (
          <Link className="button primary" href="/catalog/import">
            Import a file
          </Link>
        )}
      </Heading>
      <div className="row">
        <SearchBox label="Search by words or id" value={q} onChange={(text) => change({ q: text })} />
      </div>
      <PagedTable<Product>
        route="/products"
        query={{ q }}
        empty={
          <Empty icon={Package} title={q ? 'Nothing matches' : 'No products yet'}>
            {q
              ? 'A product that is off sale is found only by its id.'
              : "Import your platform's export or a product feed."}
          </Empty>
        }
        columns={[
          {
            title: 'Product',
            is: 'text',
            cell: ({ id, kind, title }) => (
              <div className={kind}>
                <p className={kind === 'variant' ? undefined : 'strong'}>{title}</p>
                <small>{id}</small>
              </div>
            ),
          },
          { title: 'Status', is: 'wide', cell: (product) => <Status of={statusOf(product)} /> },
          { title: 'Price', is: 'number', cell: ({ price }) => price !== undefined && money(price) },
          { title: 'Stock', is: 'number', cell: stockOf },
          { title: 'Actions', is: 'actions', cell: (product) => <ProductActions product={product} /> },
        ]}
      />
    </>
  );
}

function statusOf({ active, paused, stock, backorder }: Product): string {
  if (!active) return 'off_sale';
  if (paused) return 'paused';
  return (stock ?? 1) <= 0 && !backorder ? 'sold_out' : 'on_sale';
}

function stockOf({ stock, reserved }: Product): ReactNode {
  if (typeof stock !== 'number') return stock === null && <span className="muted">Untracked</span>;
  return (
    <>
      <p>{count(stock)}</p>
      {!!reserved && <small>{reserved} reserved</small>}
    </>
  );
}

function ProductActions({ product: { id, title, price, stock, paused } }: { product: Product }): ReactNode {
  const money = useMoney();
  return (
    <div className="row">
      {price !== undefined && (
        <Action
          label="Edit"
          question={title}
          confirm="Save"
          scope="catalog:write"
          route="/inventory"
          body={(values) => {
            const given = money.fromInput(values.price ?? '');
            return { items: [{ id, price: given, adjust: Number(values.adjust ?? 0) || undefined }] };
          }}
        >
          <Field
            label="Price"
            name="price"
            inputMode="decimal"
            pattern={money.pattern}
            defaultValue={money.toInput(price)}
            required
          />
          {stock !== null && (
            <Field label="Units to add" name="adjust" type="number" hint="A negative number removes units." />
          )}
        </Action>
      )}
      <PauseSwitch route={path`/pauses/products/${id}`} what={`sales of ${title}`} isPaused={paused} />
    </div>
  );
}

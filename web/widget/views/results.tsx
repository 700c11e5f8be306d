import { useInfiniteQuery } from '@tanstack/react-query';
import Plus from 'lucide-react/dist/esm/icons/plus';
import type { ReactNode } from 'react';
import type { ProductRecord } from '../../../src/storefront/records.ts';
import { counted, priceTag } from '../format.ts';
import type { Fields } from '../hosts/host.ts';
import { BROWSE, go } from '../navigation.ts';
import { type CartChange, useCartChange, useShop } from '../queries.ts';
import { wordsFor } from '../shop.ts';
import { Alert, Unanswered } from './notices.tsx';
import { Picture } from './picture.tsx';

export function Results({ question }: { question: Fields }): ReactNode {
  const shop = useShop();
  const change = useCartChange();
  const search = useInfiniteQuery({
    queryKey: ['search_products', question],
    queryFn: ({ pageParam: offset }) => shop.call('search_products', { ...question, offset }),
    initialPageParam: Number(question.offset ?? 0),
    getNextPageParam: (page) => page.next_offset,
  });
  const first = search.data?.pages[0];
  if (!search.data || !first) return <Unanswered query={search} />;

  const products = new Map(
    search.data.pages.flatMap((page) => page.products).map((product) => [product.product_id, product]),
  );
  return (
    <div className="stack">
      <div className="row">
        <h2>{first.total > 0 ? counted(first.total, 'product') : 'Nothing found'}</h2>
        {Object.values(question).some(Boolean) && (
          <button className="quiet" onClick={() => go(BROWSE)}>
            Show everything
          </button>
        )}
      </div>
      {first.note && <p className="soft">{first.note}</p>}
      {change.error && <Alert>{wordsFor(change.error, products.get(change.variables.product_id))}</Alert>}
      <ul className="grid">
        {[...products].map(([id, product]) => (
          <ProductCard key={id} product={product} change={change} />
        ))}
      </ul>
      {search.isFetchNextPageError && <Alert>{wordsFor(search.error)}</Alert>}
      {search.hasNextPage && (
        <button disabled={search.isFetchingNextPage} onClick={() => void search.fetchNextPage()}>
          Show more
        </button>
      )}
    </div>
  );
}

function ProductCard({ product, change }: { product: ProductRecord; change: CartChange }): ReactNode {
  const { product_id, title, price, options, in_stock, brand, category } = product;
  const choices = Object.values(options ?? {}).map((values) => values.join(', '));
  const open = (): void => go({ name: 'product', id: product_id });
  return (
    <li className="card">
      <button className="cover" onClick={open}>
        <Picture url={product.image_url} title={title} />
        <span className="title">{title}</span>
        <span className="soft clipped">{choices.join(' · ') || category || brand}</span>
      </button>
      <div className="row">
        <span className="price">
          {options && <small>From </small>}
          {priceTag(price)}
        </span>
        {!in_stock && <span className="soft">Sold out</span>}
        {in_stock && options && (
          <button className="small" aria-label={`Choose ${title}`} onClick={open}>
            Choose
          </button>
        )}
        {in_stock && !options && (
          <button
            className="small primary"
            aria-label={`Add ${title}`}
            disabled={change.isPending && change.variables.product_id === product_id}
            onClick={() => change.mutate({ tool: 'add_to_cart', product_id })}
          >
            <Plus /> Add
          </button>
        )}
      </div>
    </li>
  );
}

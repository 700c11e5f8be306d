import type { ReactNode } from 'react';
import type { Recommendation } from '../../../src/storefront/records.ts';
import { priceTag } from '../format.ts';
import { go } from '../navigation.ts';
import { useShop, useTool } from '../queries.ts';
import { Picture } from './picture.tsx';

const SHOWN = 3;

/** What goes with these products. A shop without recommendations shows nothing here. */
export function Carousel({ productIds }: { productIds: string[] }): ReactNode {
  const shop = useShop();
  const { data } = useTool(
    'get_recommendations',
    { product_ids: productIds },
    { placeholderData: (last) => last },
  );
  if (!data?.recommendations.length) return null;

  function open({ product_id, variant_of }: Recommendation): void {
    shop.call('note_recommendation_click', { product_id }).catch(console.warn);
    go({ name: 'product', id: variant_of ?? product_id, variantId: product_id });
  }

  return (
    <section className="suggestions" aria-label="You may also like">
      <h2>You may also like</h2>
      <ul className="carousel">
        {data.recommendations.slice(0, SHOWN).map((product) => (
          <li key={product.product_id}>
            <button onClick={() => open(product)}>
              <Picture url={product.image_url} title={product.title} />
              <span>
                <span className="title">{product.title}</span>
                <span className="price">{priceTag(product.price)}</span>
                <span className="soft reason">{product.reason}</span>
              </span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

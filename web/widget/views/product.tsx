import Check from 'lucide-react/dist/esm/icons/check';
import { type ReactNode, useState } from 'react';
import type { FittedDetails } from '../../../src/storefront/details.ts';
import { priceTag } from '../format.ts';
import { go } from '../navigation.ts';
import { useCartChange, useTool } from '../queries.ts';
import { wordsFor } from '../shop.ts';
import { choicesOf } from '../variants.ts';
import { Carousel } from './carousel.tsx';
import { Alert, Unanswered } from './notices.tsx';
import { Picture } from './picture.tsx';

export function Product({ id, variantId }: { id: string; variantId?: string }): ReactNode {
  const details = useTool('get_product_details', { product_id: id });
  return details.data ? (
    <Details product={details.data.product} variantId={variantId} />
  ) : (
    <Unanswered query={details} />
  );
}

function Details({ product, variantId }: { product: FittedDetails; variantId?: string }): ReactNode {
  const { title, brand, variants = [], parts, disclosure } = product;
  const change = useCartChange();
  const [chosenId, setChosenId] = useState(variantId);
  const variant =
    variants.find((each) => each.product_id === chosenId) ??
    variants.find((each) => each.in_stock) ??
    variants[0];
  const { product_id, price, in_stock, description, image_url } = { ...product, ...variant };
  const isAdded = change.isSuccess && change.variables.product_id === product_id;

  return (
    <>
      <article className="details">
        <Picture url={image_url} title={title} />
        <div className="stack">
          <div>
            {brand && <p className="soft">{brand}</p>}
            <h2 className="large">{variant?.title ?? title}</h2>
            <p className="price large">
              {parts && <small>From </small>}
              {priceTag(price)}
            </p>
          </div>
          {description && <p className="description">{description}</p>}
          {disclosure && <p className="description">{disclosure}</p>}
          {variant &&
            choicesOf(variants, variant).map(([option, choices]) => (
              <Chips key={option} legend={option}>
                {choices.map(({ value, variant: next }) => (
                  <Chip
                    key={value}
                    label={value || 'None'}
                    inStock={next.in_stock}
                    isChosen={value === (variant.option_values[option] ?? '')}
                    onClick={() => setChosenId(next.product_id)}
                  />
                ))}
              </Chips>
            ))}
          {parts ? (
            <Chips legend="Choose one to see its variants">
              {parts.map(({ product_id: id, label, in_stock }) => (
                <Chip key={id} label={label} inStock={in_stock} onClick={() => go({ name: 'product', id })} />
              ))}
            </Chips>
          ) : (
            <button
              className="primary"
              disabled={!in_stock || change.isPending}
              onClick={() => change.mutate({ tool: 'add_to_cart', product_id })}
            >
              {in_stock ? 'Add to cart' : 'Sold out'}
            </button>
          )}
          {change.error && <Alert>{wordsFor(change.error, { ...change.variables, title })}</Alert>}
          {isAdded && (
            <p className="row added" role="status">
              <span>
                <Check /> Added
              </span>
              <button className="quiet" onClick={() => go({ name: 'cart' })}>
                View cart
              </button>
            </p>
          )}
        </div>
      </article>
      {!parts && <Carousel productIds={[variants[0]?.product_id ?? product_id]} />}
    </>
  );
}

function Chips({ legend, children }: { legend: string; children: ReactNode }): ReactNode {
  return (
    <fieldset>
      <legend>{legend}</legend>
      <div className="chips">{children}</div>
    </fieldset>
  );
}

function Chip(props: {
  label: string;
  inStock: boolean;
  isChosen?: boolean;
  onClick: () => void;
}): ReactNode {
  const { label, inStock, isChosen, onClick } = props;
  return (
    <button aria-pressed={isChosen} aria-label={inStock ? label : `${label}, sold out`} onClick={onClick}>
      {inStock ? label : <s>{label}</s>}
    </button>
  );
}

import { useMutation } from '@tanstack/react-query';
import Minus from 'lucide-react/dist/esm/icons/minus';
import Plus from 'lucide-react/dist/esm/icons/plus';
import ShoppingBag from 'lucide-react/dist/esm/icons/shopping-bag';
import Sparkles from 'lucide-react/dist/esm/icons/sparkles';
import Trash from 'lucide-react/dist/esm/icons/trash';
import type { ReactNode } from 'react';
import type { CartRecord } from '../../../src/storefront/records.ts';
import { config } from '../config.ts';
import { counted, priceTag } from '../format.ts';
import { BROWSE, go } from '../navigation.ts';
import { type CartChange, useCartChange, useShop, useTool } from '../queries.ts';
import { Refusal, wordsFor } from '../shop.ts';
import { Carousel } from './carousel.tsx';
import { Alert, Unanswered } from './notices.tsx';
import { Picture } from './picture.tsx';

export function Cart(): ReactNode {
  const shop = useShop();
  const query = useTool('get_cart');
  const change = useCartChange();
  const checkOut = useMutation({
    mutationFn: () => shop.call('start_checkout'),
    onSuccess({ checkout_id: checkoutId, handoffs }) {
      go({ name: 'payment', checkoutId, handoffs });
      // A host may refuse a link that no click opens. The next view has a button for it.
      if (handoffs.length === 1 && handoffs[0]) shop.host.openLink(handoffs[0].url).catch(console.warn);
    },
    onError: () => query.refetch(),
  });
  if (!query.data) return <Unanswered query={query} />;

  const { lines, subtotal, problems } = query.data.cart;
  if (lines.length === 0) return <EmptyCart />;
  const changed = lines.find((line) => line.product_id === change.variables?.product_id);
  const isBusy = change.isPending || checkOut.isPending;
  return (
    <>
      <h2 className="large">Your cart</h2>
      <div className="cart">
        <ul>
          {lines.map((line) => (
            <Line key={line.product_id} line={line} change={change} isBusy={isBusy} />
          ))}
        </ul>
        <div className="stack summary">
          <div>
            <p className="row">
              Subtotal <span className="price large">{priceTag(subtotal)}</span>
            </p>
            <p className="soft">Delivery, tax and discount codes come next.</p>
          </div>
          {problems.map((problem, at) => (
            <Alert key={at}>{problem}</Alert>
          ))}
          {change.error && <Alert>{wordsFor(change.error, changed)}</Alert>}
          {checkOut.error && problems.length === 0 && <Alert>{wordsFor(checkOut.error)}</Alert>}
          <button
            className="primary"
            disabled={isBusy || problems.length > 0}
            onClick={() => checkOut.mutate()}
          >
            Check out
          </button>
          {config.pointsPerUnit > 0 && <Earning />}
        </div>
      </div>
      <Carousel productIds={lines.map((line) => line.product_id)} />
    </>
  );
}

function Line(props: { line: CartRecord['lines'][number]; change: CartChange; isBusy: boolean }): ReactNode {
  const { product_id, title, quantity, unit_price, subtotal, image_url } = props.line;
  const step = (label: string, icon: ReactNode, next: number): ReactNode => (
    <button
      aria-label={`${label} ${title}`}
      disabled={props.isBusy}
      onClick={() =>
        props.change.mutate(
          next > 0
            ? { tool: 'update_cart_item', product_id, quantity: next }
            : { tool: 'remove_from_cart', product_id },
        )
      }
    >
      {icon}
    </button>
  );
  return (
    <li className="line">
      <Picture url={image_url} title={title} />
      <div>
        <p className="row">
          <span className="title">{title}</span> <span className="price">{priceTag(subtotal)}</span>
        </p>
        <div className="row">
          <span className="soft">{priceTag(unit_price)} each</span>
          <span className="stepper">
            {step('Remove', <Trash />, 0)}
            {step('One less', <Minus />, quantity - 1)}
            <output>{quantity}</output>
            {step('One more', <Plus />, quantity + 1)}
          </span>
        </div>
      </div>
    </li>
  );
}

function Earning(): ReactNode {
  const isGuest = useTool('get_loyalty_points').error instanceof Refusal;
  return (
    <p className="soft earning">
      <Sparkles /> {isGuest ? 'Signed-in buyers earn' : 'You earn'} {counted(config.pointsPerUnit, 'point')}{' '}
      for each {priceTag('1')}.
    </p>
  );
}

function EmptyCart(): ReactNode {
  return (
    <div className="outcome">
      <span className="badge">
        <ShoppingBag />
      </span>
      <h2 className="large">Your cart is empty</h2>
      <button onClick={() => go(BROWSE)}>Browse the shop</button>
    </div>
  );
}

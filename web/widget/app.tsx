import ChevronLeft from 'lucide-react/dist/esm/icons/chevron-left';
import { type ReactNode, useEffect, useRef } from 'react';
import { goBack, useTrail, type View } from './navigation.ts';
import { Cart } from './views/cart.tsx';
import { Header } from './views/header.tsx';
import { Loading } from './views/notices.tsx';
import { Payment } from './views/payment.tsx';
import { Product } from './views/product.tsx';
import { Results } from './views/results.tsx';

export function App(): ReactNode {
  const trail = useTrail();
  const view = trail.at(-1);
  const main = useRef<HTMLElement>(null);
  const hasMoved = trail.length > 1;

  // The button that was pressed is gone. The first view must not take the focus from the chat.
  useEffect(() => {
    if (!hasMoved) return;
    main.current?.focus({ preventScroll: true });
    document.body.scrollIntoView({ block: 'nearest' });
  }, [view, hasMoved]);

  return (
    <>
      <Header view={view} />
      <main ref={main} tabIndex={-1} key={JSON.stringify(view)} aria-label="Shop">
        {view && view.name !== 'search' && (
          <button className="quiet back" onClick={goBack}>
            <ChevronLeft /> Back
          </button>
        )}
        {view ? contentOf(view) : <Loading />}
      </main>
    </>
  );
}

function contentOf(view: View): ReactNode {
  switch (view.name) {
    case 'search':
      return <Results question={view.question} />;
    case 'product':
      return <Product id={view.id} variantId={view.variantId} />;
    case 'cart':
      return <Cart />;
    case 'payment':
      return <Payment checkoutId={view.checkoutId} handoffs={view.handoffs} />;
  }
}

import Package from 'lucide-react/dist/esm/icons/package';
import { type ReactNode, useEffect, useState } from 'react';
import { Link } from 'wouter';
import { useApi, useWriter } from '../../data/hooks.ts';
import type { ProductCard, SimulatedPurchase } from '../../data/types.ts';
import { Composer, Select } from '../../ui/controls.tsx';
import { useMoney } from '../../ui/format.tsx';
import { Failure, Loaded, Notice, Status } from '../../ui/parts.tsx';
import { Totals } from '../orders/purchase.tsx';
import type { Wire } from './wire.tsx';

const EXAMPLE = 'find some t-shirts';
const POLL_MS = 700;

const CARDS = {
  approved: 'Approved ···· 4242',
  declined: 'Declined ···· 0002',
  '3ds': 'Needs 3DS ···· 3220',
  doubtful: 'Held for review ···· 9235',
};

/** A checkout keeps the wire that opened it. */
type Purchase = SimulatedPurchase & { wire: Wire; hasAuthenticated?: boolean };

export function Buyer({ wire, onCheckout }: { wire: Wire; onCheckout: (id?: string) => void }): ReactNode {
  const [wish, setWish] = useState<string>();
  const [purchase, setPurchase] = useState<Purchase>();
  const writer = useWriter();

  function ask(text: string): boolean {
    if (writer.isBusy) return false;
    writer.reset();
    setWish(text);
    setPurchase(undefined);
    return true;
  }
  async function open(productId: string): Promise<void> {
    const opened = await writer.send<SimulatedPurchase>('/buyer/checkouts', {
      body: { wire, product_id: productId },
    });
    if (!opened) return;
    setPurchase({ ...opened, wire });
    onCheckout(opened.id);
  }
  async function step(name: string, fields?: object): Promise<void> {
    if (!purchase) return;
    const { id, wire, token } = purchase;
    const next = await writer.send<SimulatedPurchase>(`/buyer/checkouts/${id}/${name}`, {
      body: { wire, ...fields },
    });
    const hasAuthenticated = name === 'authenticate' || (name === 'read' && purchase.hasAuthenticated);
    if (next) setPurchase({ token, ...next, wire, hasAuthenticated });
  }

  const isWaiting =
    purchase?.status === 'paying' || (purchase?.status === 'challenged' && !!purchase.hasAuthenticated);
  useEffect(() => {
    const timer = isWaiting ? setInterval(() => void step('read'), POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [purchase]);

  return (
    <>
      <div className="panel-body chat">
        {wish === undefined ? (
          <div className="opening">
            <p className="strong">Shop as a buying agent would</p>
            <p className="muted">Each step is a real request to this shop. No real money moves.</p>
            <button onClick={() => ask(EXAMPLE)}>{EXAMPLE}</button>
          </div>
        ) : (
          <p className="said">{wish}</p>
        )}
        {wish !== undefined && !purchase && <Products wish={wish} onBuy={(id) => void open(id)} />}
        {purchase && (
          <Checkout
            purchase={purchase}
            isBusy={writer.isBusy || isWaiting}
            step={(...move) => void step(...move)}
          />
        )}
        <Failure error={writer.error} />
        {purchase && <button onClick={() => ask(wish ?? '')}>Back to the products</button>}
      </div>
      <Composer
        label="Message to the agent"
        placeholder="Ask for something to buy"
        maxLength={500}
        isBusy={writer.isBusy}
        onSend={ask}
      />
    </>
  );
}

function Products({ wish, onBuy }: { wish: string; onBuy: (id: string) => void }): ReactNode {
  return (
    <Loaded from={useApi<{ data: ProductCard[] }>('/buyer/products', { query: { query: wish } })}>
      {({ data }) =>
        data.length === 0 ? (
          <p>The shop has nothing like that.</p>
        ) : (
          <div className="products">
            {data.map((card) => (
              <Product key={card.id} card={card} onBuy={onBuy} />
            ))}
          </div>
        )
      }
    </Loaded>
  );
}

function Product({
  card: { title, description, variants },
  onBuy,
}: {
  card: ProductCard;
  onBuy: (id: string) => void;
}): ReactNode {
  const money = useMoney();
  const [chosenId, choose] = useState<string>();
  const inStock = variants.filter(({ in_stock }) => in_stock);
  const chosen = inStock.find(({ id }) => id === chosenId) ?? inStock[0];
  return (
    <article className="product" aria-label={title}>
      <div className="picture">
        <Package />
      </div>
      <div>
        <div className="between strong">
          <span>{title}</span>
          <span>{chosen ? money(chosen.price) : 'Sold out'}</span>
        </div>
        <small>{description}</small>
        {chosen && (
          <div className="row end">
            {variants.length > 1 && (
              <Select
                label={`Variant of ${title}`}
                value={chosen.id}
                options={inStock.map(({ id, label }) => [id, label])}
                onChange={choose}
              />
            )}
            <button onClick={() => onBuy(chosen.id)}>Buy</button>
          </div>
        )}
      </div>
    </article>
  );
}

function Checkout(props: {
  purchase: Purchase;
  isBusy: boolean;
  step: (name: string, fields?: object) => void;
}): ReactNode {
  const { purchase, isBusy, step } = props;
  const { title, status, options, totals, messages, order_id: orderId, token } = purchase;
  const money = useMoney();
  const [card, setCard] = useState('approved');
  const isOpen = status === 'ready' || status === 'incomplete';
  return (
    <div className="card" aria-busy={isBusy}>
      <div className="between">
        <p className="strong">{title}</p>
        <Status of={status} />
      </div>
      {isOpen && options.length > 0 && (
        <div className="options" role="radiogroup" aria-label="Shipping">
          {options.map(({ id, title, price, selected }) => (
            <label key={id} className="choice">
              <input
                type="radio"
                name="shipping"
                checked={selected}
                onChange={() => step('ship', { option_id: id })}
              />
              {title} <span>{money(price)}</span>
            </label>
          ))}
        </div>
      )}
      <Totals of={totals} />
      {messages.length > 0 && <Notice tone="bad">{messages.join(' ')}</Notice>}
      {isOpen && (
        <>
          <Select label="Test card" value={card} options={Object.entries(CARDS)} onChange={setCard} />
          <div className="row end">
            <button aria-disabled={isBusy} onClick={() => step('cancel')}>
              Cancel
            </button>
            <button
              className="primary"
              disabled={status !== 'ready'}
              aria-disabled={isBusy}
              onClick={() => step('pay', { card })}
            >
              Pay {money(totals.total ?? 0)}
            </button>
          </div>
        </>
      )}
      {status === 'challenged' && (
        <>
          <Notice tone="warn">The bank asks the buyer to authenticate.</Notice>
          <button
            className="primary"
            aria-disabled={isBusy}
            onClick={() => isBusy || step('authenticate', { token })}
          >
            Pass 3D Secure
          </button>
        </>
      )}
      {orderId && (
        <Notice tone="good">
          The order is placed. <Link href={`/orders/${orderId}`}>View order</Link>
        </Notice>
      )}
    </div>
  );
}

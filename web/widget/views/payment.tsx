import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { LucideIcon } from 'lucide-react';
import Check from 'lucide-react/dist/esm/icons/check';
import Clock from 'lucide-react/dist/esm/icons/clock';
import CreditCard from 'lucide-react/dist/esm/icons/credit-card';
import ExternalLink from 'lucide-react/dist/esm/icons/external-link';
import ShieldCheck from 'lucide-react/dist/esm/icons/shield-check';
import Sparkles from 'lucide-react/dist/esm/icons/sparkles';
import X from 'lucide-react/dist/esm/icons/x';
import { type ReactNode, useEffect } from 'react';
import type { Handoff } from '../../../src/storefront/backend.ts';
import type { Progress } from '../../../src/widget/progress.ts';
import { counted, priceTag } from '../format.ts';
import { BROWSE, go } from '../navigation.ts';
import { useShop, useTool } from '../queries.ts';
import { Refusal, wordsFor } from '../shop.ts';
import { Alert } from './notices.tsx';

const QUICK_LOOKS = 200;

const STAGES: Record<Progress['stage'], { Icon: LucideIcon; title: string; text?: string; link?: string }> = {
  open: {
    Icon: CreditCard,
    title: 'Finish on the payment page',
    text: 'Your address and card are entered there, and never pass through this chat.',
    link: 'Open the payment page',
  },
  paying: { Icon: Clock, title: 'Your payment is on its way', text: 'There is no need to pay again.' },
  challenged: {
    Icon: ShieldCheck,
    title: 'Confirm with your bank',
    text: 'Nothing is charged until your bank has checked that it is you.',
    link: 'Open the payment page',
  },
  failed: { Icon: X, title: 'The payment failed', link: 'Try again' },
  held: { Icon: Clock, title: 'Your order is on hold', link: 'View order' },
  ordered: { Icon: Check, title: 'Your order is confirmed', link: 'View order' },
  ended: { Icon: X, title: 'This purchase did not go through' },
};

/** Follows a checkout that the buyer pays in another window. With no id, it is paid on a platform's own pages. */
export function Payment({ checkoutId, handoffs }: { checkoutId?: string; handoffs: Handoff[] }): ReactNode {
  const [shop, cache] = [useShop(), useQueryClient()];
  const open = useMutation({ mutationFn: (url: string) => shop.host.openLink(url) });
  const { data: progress, error } = useTool(
    'get_checkout_progress',
    { checkout_id: checkoutId },
    {
      enabled: checkoutId !== undefined,
      refetchInterval: ({ state }) =>
        state.data?.is_moving !== false &&
        !(state.error instanceof Refusal) &&
        (state.dataUpdateCount < QUICK_LOOKS ? 1500 : 15_000),
    },
  );
  const { stage = 'open', reason, order_id, points = 0, pending_points = 0 } = progress ?? {};

  useEffect(() => {
    if (!order_id) return;
    for (const name of ['get_cart', 'get_loyalty_points']) void cache.invalidateQueries({ queryKey: [name] });
  }, [cache, order_id, points]);

  const { Icon, title, text, link } = STAGES[stage];
  return (
    <div className={`outcome ${stage}`}>
      <span className="badge">
        <Icon />
      </span>
      <div role={stage === 'failed' ? 'alert' : 'status'}>
        <h2 className="large">{title}</h2>
        <p className="description">{reason ?? text}</p>
        {progress && order_id && <p className="price large">{priceTag(progress.total)}</p>}
      </div>
      {points + pending_points > 0 && (
        <p className="points">
          <Sparkles />
          {points > 0
            ? `You earned ${counted(points, 'point')}`
            : `${counted(pending_points, 'point')} on the way`}
        </p>
      )}
      {error && <Alert>This may be out of date. {wordsFor(error)}</Alert>}
      {open.error && <Alert>The chat did not open the page. Allow it to open links, and try again.</Alert>}
      {handoffs.length === 0 && (
        <Alert>This chat did not pass on the link. Ask the assistant to check out.</Alert>
      )}
      <div className="actions">
        {link &&
          handoffs.map(({ url, seller }) => (
            <button key={url} className="primary" onClick={() => open.mutate(url)}>
              {seller ? `Pay ${seller}` : link} <ExternalLink />
            </button>
          ))}
        {(order_id || stage === 'ended') && <button onClick={() => go(BROWSE)}>Keep shopping</button>}
      </div>
    </div>
  );
}

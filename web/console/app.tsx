import { useQuery } from '@tanstack/react-query';
import Compass from 'lucide-react/dist/esm/icons/compass';
import { type ReactNode, useEffect } from 'react';
import { Route, Switch } from 'wouter';
import type { Scope } from '../../src/access/scopes.ts';
import { call, queryClient, SESSION_KEY, type SessionAnswer } from './data/client.ts';
import { SessionContext } from './data/hooks.ts';
import { AgentsPage } from './pages/agents.tsx';
import { AssistantPage } from './pages/assistant/assistant.tsx';
import { AttentionPage } from './pages/attention.tsx';
import { CatalogPage } from './pages/catalog/catalog.tsx';
import { ImportPage } from './pages/catalog/import.tsx';
import { InspectorPage } from './pages/inspector/inspector.tsx';
import { CheckoutPage } from './pages/orders/checkout.tsx';
import { CheckoutsPage, OrdersPage } from './pages/orders/lists.tsx';
import { OrderPage } from './pages/orders/order.tsx';
import { OverviewPage } from './pages/overview/overview.tsx';
import { DecisionsPage } from './pages/risk/decisions.tsx';
import { IncidentPage } from './pages/risk/incident.tsx';
import { PoliciesPage } from './pages/risk/policies.tsx';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';
import { Empty, Heading, Needs } from './ui/parts.tsx';

const HEARTBEAT_MS = 3000;

const PAGES: [path: string, scope: Scope, page: (props: { id: string }) => ReactNode][] = [
  ['/', 'orders:read', OverviewPage],
  ['/inspector', 'orders:read', InspectorPage],
  ['/attention', 'orders:read', AttentionPage],
  ['/orders', 'orders:read', OrdersPage],
  ['/orders/:id', 'orders:read', OrderPage],
  ['/checkouts', 'orders:read', CheckoutsPage],
  ['/checkouts/:id', 'orders:read', CheckoutPage],
  ['/risk', 'risk:read', DecisionsPage],
  ['/risk/policies', 'risk:read', PoliciesPage],
  ['/risk/incidents/:id', 'risk:read', IncidentPage],
  ['/catalog', 'catalog:read', CatalogPage],
  ['/catalog/import', 'catalog:write', ImportPage],
  ['/agents', 'agents:read', AgentsPage],
  ['/assistant', 'changes:write', AssistantPage],
];

export function App(): ReactNode {
  const { data, isError: isLost } = useQuery({
    queryKey: SESSION_KEY,
    queryFn: () => call<SessionAnswer>('/session'),
    refetchInterval: HEARTBEAT_MS,
  });
  const session = data?.session;
  const operatorId = session?.operator.id;
  useEffect(
    () => () => void (operatorId && queryClient.removeQueries({ queryKey: ['admin'] })),
    [operatorId],
  );
  useEffect(() => () => void (isLost && queryClient.invalidateQueries({ queryKey: ['admin'] })), [isLost]);

  return (
    <>
      {isLost && (
        <div className="lost" role="alert">
          Connection lost. Reconnecting…
        </div>
      )}
      {data && !session && <SignIn />}
      {session && (
        <SessionContext value={session}>
          <Shell>
            <Pages />
          </Shell>
        </SessionContext>
      )}
    </>
  );
}

function Pages(): ReactNode {
  return (
    <Switch>
      {PAGES.map(([path, scope, Page]) => (
        <Route<{ id?: string }> key={path} path={path}>
          {({ id = '' }) => (
            <Needs scope={scope}>
              <Page key={id} id={id} />
            </Needs>
          )}
        </Route>
      ))}
      <Route>
        <Heading title="Not found" />
        <Empty icon={Compass} title="The console has no page at this address" />
      </Route>
    </Switch>
  );
}

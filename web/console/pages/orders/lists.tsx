import Receipt from 'lucide-react/dist/esm/icons/receipt';
import ShoppingCart from 'lucide-react/dist/esm/icons/shopping-cart';
import type { ReactNode } from 'react';
import { adminUrl, type Query } from '../../data/client.ts';
import { useAgentName, useAgents, useParams } from '../../data/hooks.ts';
import type { CheckoutListing, Order } from '../../data/types.ts';
import { type Options, SearchBox, Segments, Select } from '../../ui/controls.tsx';
import { protocolName, shortId, Time, useMoney, words } from '../../ui/format.tsx';
import { Empty, Heading, Status, statusLabel } from '../../ui/parts.tsx';
import { type Column, PagedTable } from '../../ui/table.tsx';
import { nameOf, OrderStatus } from './purchase.tsx';

const ORDER_STATUSES = ['held', 'confirmed', 'partially_shipped', 'shipped', 'delivered', 'canceled'];
const CHECKOUT_STATUSES = ['open', 'declined', 'challenged', 'paying', 'completed', 'canceled', 'expired'];
const NO_MATCH = {
  title: 'Nothing matches',
  children: 'A search takes a whole id or a whole email address.',
};

export function OrdersPage(): ReactNode {
  const { query, isFiltered } = useFilters();
  const { amount, source } = useSharedColumns();
  const none = { title: 'No orders yet', children: 'An order appears here as soon as an agent has paid.' };
  return (
    <>
      <Heading title="Orders">
        <a className="button" href={adminUrl('/order_export')} download>
          Export all as CSV
        </a>
      </Heading>
      <Filters statuses={ORDER_STATUSES} />
      <PagedTable<Order>
        route="/orders"
        query={query}
        href={({ id }) => `/orders/${id}`}
        empty={<Empty icon={Receipt} {...(isFiltered ? NO_MATCH : none)} />}
        columns={[
          amount,
          { title: 'Status', cell: (order) => <OrderStatus of={order} /> },
          { title: 'Order', is: 'wide', cell: ({ id }) => <code>{shortId(id)}</code> },
          {
            title: 'Buyer',
            is: 'wide text',
            cell: ({ buyer, recipient }) => buyer?.email ?? nameOf(recipient),
          },
          ...source,
        ]}
      />
    </>
  );
}

export function CheckoutsPage(): ReactNode {
  const { query, isFiltered } = useFilters();
  const { amount, source } = useSharedColumns();
  const none = {
    title: 'No checkouts yet',
    children: 'Every checkout that an agent opens appears here, paid or not.',
  };
  return (
    <>
      <Heading title="Checkouts" />
      <Filters statuses={CHECKOUT_STATUSES} />
      <PagedTable<CheckoutListing>
        route="/checkouts"
        query={query}
        href={({ id }) => `/checkouts/${id}`}
        empty={<Empty icon={ShoppingCart} {...(isFiltered ? NO_MATCH : none)} />}
        columns={[
          amount,
          { title: 'Status', cell: ({ status }) => <Status of={status} /> },
          { title: 'Checkout', is: 'wide', cell: ({ id }) => <code>{shortId(id)}</code> },
          { title: 'Decline', is: 'wide text', cell: ({ decline }) => decline && words(decline) },
          ...source,
        ]}
      />
    </>
  );
}

function useSharedColumns(): {
  amount: Column<Order | CheckoutListing>;
  source: Column<Order | CheckoutListing>[];
} {
  const money = useMoney();
  const agentName = useAgentName();
  return {
    amount: { title: 'Amount', is: 'number', cell: ({ total }) => money(total) },
    source: [
      { title: 'Agent', is: 'wide clipped', cell: ({ agent_id }) => agentName(agent_id) },
      { title: 'Protocol', is: 'wide', cell: ({ protocol }) => protocolName(protocol) },
      { title: 'Date', is: 'number', cell: ({ created_at }) => <Time at={created_at} /> },
    ],
  };
}

function useFilters(): { query: Query; isFiltered: boolean } {
  const [{ q, status, agent_id, protocol }] = useParams();
  const query = { q, status, agent_id, protocol };
  return { query, isFiltered: Object.values(query).some(Boolean) };
}

function Filters({ statuses }: { statuses: string[] }): ReactNode {
  const [params, change] = useParams();
  const agents: Options = useAgents().data?.data.map(({ id, name }) => [id, name]) ?? [];
  const bound = (name: string): { value: string | undefined; onChange: (value: string) => void } => ({
    value: params[name],
    onChange: (value) => change({ [name]: value }),
  });
  const tabs: Options = statuses.map((status) => [status, statusLabel(status)]);
  return (
    <>
      <Segments look="tabs" label="Status" options={[['', 'All'], ...tabs]} {...bound('status')} />
      <div className="row">
        <SearchBox label="Search by id or email" {...bound('q')} />
        <Select label="Agent" options={[['', 'All agents'], ...agents]} {...bound('agent_id')} />
        <Select
          label="Protocol"
          options={[
            ['', 'All protocols'],
            ['acp', 'ACP'],
            ['ucp', 'UCP'],
            ['mcp', 'MCP'],
          ]}
          {...bound('protocol')}
        />
      </div>
    </>
  );
}

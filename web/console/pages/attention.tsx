import type { UseQueryResult } from '@tanstack/react-query';
import CircleCheck from 'lucide-react/dist/esm/icons/circle-check';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Scope } from '../../../src/access/scopes.ts';
import { path, type Query } from '../data/client.ts';
import { useApi } from '../data/hooks.ts';
import type { Change, Order, Page, Run } from '../data/types.ts';
import { Action } from '../ui/action.tsx';
import { Field } from '../ui/controls.tsx';
import { shortId, Time, useMoney, words } from '../ui/format.tsx';
import { Card, Empty, Failure, Heading } from '../ui/parts.tsx';
import { PAGE_SIZE } from '../ui/table.tsx';
import { ChangeView } from './assistant/change.tsx';
import { OrderActions } from './orders/actions.tsx';

interface Troubled {
  id: string;
  attempts: number;
  error?: string;
}

type UnknownPayment = Troubled & { since: string };
type PaymentTask = Troubled & {
  kind: string;
  amount: number;
  checkout_session_id: string;
  created_at: string;
};
type Webhook = Troubled & { channel: string; event: string; order_id: string; created_at: string };

type Queue<Item> = UseQueryResult<Page<Item>>;

interface Queues {
  held: Queue<Order>;
  unknown: Queue<UnknownPayment>;
  tasks: Queue<PaymentTask>;
  webhooks: Queue<Webhook>;
  runs: Queue<Run>;
  changes: Queue<Change>;
}

function useQueue<Item>(route: string, scope: Scope, everyMs: number, query?: Query): Queue<Item> {
  return useApi(route, { query: { ...query, limit: PAGE_SIZE }, scope, everyMs });
}

function useQueues(everyMs: number): Queues {
  return {
    held: useQueue('/orders', 'orders:read', everyMs, { status: 'held' }),
    unknown: useQueue('/unknown_payments', 'orders:read', everyMs),
    tasks: useQueue('/payment_tasks', 'orders:read', everyMs),
    webhooks: useQueue('/webhooks', 'orders:read', everyMs),
    runs: useQueue('/runs', 'admin', everyMs, { status: 'escalated' }),
    changes: useQueue('/changes', 'changes:read', everyMs),
  };
}

const allOf = (queues: Queues): Queue<unknown>[] => Object.values(queues) as Queue<unknown>[];

/** Such as `3` or `25+`, and empty when nothing waits. */
function countOf(queues: Queue<unknown>[]): string {
  const total = queues.reduce((sum, { data }) => sum + (data?.data.length ?? 0), 0);
  return total === 0 ? '' : `${total}${queues.some(({ data }) => data?.next_cursor) ? '+' : ''}`;
}

export function useAttentionCount(): string {
  return countOf(allOf(useQueues(15_000)));
}

export function AttentionPage(): ReactNode {
  const queues = useQueues(3000);
  const money = useMoney();
  const isClear = allOf(queues).every(({ isEnabled, data }) => !isEnabled || data?.data.length === 0);
  return (
    <>
      <Heading title="Needs attention" />
      {isClear && (
        <Empty icon={CircleCheck} title="Nothing needs attention">
          Held orders, unknown payments, failed captures, dead webhooks, escalated runs and staged changes
          appear here.
        </Empty>
      )}
      <Section title="Held orders" of={queues.held}>
        {(order) => (
          <Item
            title={
              <Link href={`/orders/${order.id}`}>
                {money(order.total)} from {order.buyer?.email ?? shortId(order.id)}
              </Link>
            }
            about={
              order.review && (
                <>
                  Canceled unless it is approved by <Time at={order.review.until} />
                </>
              )
            }
          >
            <OrderActions order={order} />
          </Item>
        )}
      </Section>
      <Section title="Unknown payments" of={queues.unknown}>
        {(payment) => (
          <Item
            title={<>{shortId(payment.id)}: the PSP is still being asked</>}
            about={troubleOf(payment, payment.since)}
          >
            <Link className="button" href={`/checkouts/${payment.id}`}>
              See the timeline
            </Link>
          </Item>
        )}
      </Section>
      <Section title="Failed captures, voids and refunds" of={queues.tasks}>
        {(task) => <TaskItem task={task} />}
      </Section>
      <Section title="Dead webhooks" of={queues.webhooks}>
        {(webhook) => <WebhookItem webhook={webhook} />}
      </Section>
      <Section title="Escalated runs" of={queues.runs}>
        {(run) => <RunItem run={run} />}
      </Section>
      <Section title="Staged changes" of={queues.changes}>
        {(change) => <ChangeView change={change} />}
      </Section>
    </>
  );
}

function TaskItem({ task }: { task: PaymentTask }): ReactNode {
  const what = `${task.kind} of ${useMoney()(task.amount)}`;
  const route = path`/payment_tasks/${task.id}`;
  return (
    <Item
      title={<Link href={`/checkouts/${task.checkout_session_id}`}>The {what}</Link>}
      about={troubleOf(task, task.created_at)}
    >
      <Action
        label="Resolve"
        question={`Stop trying the ${what}?`}
        look="danger"
        scope="orders:write"
        route={`${route}/resolve`}
      >
        <Field label="What was done instead" name="note" maxLength={1000} required />
      </Action>
      <Action
        label="Retry"
        question={`Retry the ${what}?`}
        look="primary"
        scope="orders:write"
        route={`${route}/retry`}
      >
        <p>The PSP is asked again now.</p>
      </Action>
    </Item>
  );
}

function WebhookItem({ webhook }: { webhook: Webhook }): ReactNode {
  const { id, order_id, event, channel, created_at } = webhook;
  return (
    <Item
      title={
        <Link href={`/orders/${order_id}`}>
          {words(channel)}: {shortId(order_id)} {event}
        </Link>
      }
      about={troubleOf(webhook, created_at)}
    >
      <Action
        label="Redeliver"
        question="Send this again?"
        look="primary"
        scope="orders:write"
        route={path`/webhooks/${id}/redeliver`}
      >
        <p>It is queued again, with the order as it is now.</p>
      </Action>
    </Item>
  );
}

function RunItem({ run: { id, agent, objective, reason } }: { run: Run }): ReactNode {
  return (
    <Item title={`${words(agent)}: ${objective ?? shortId(id)}`} about={reason}>
      <Action
        label="End run"
        question="End this run?"
        look="danger"
        scope="admin"
        route={path`/runs/${id}/cancel`}
      >
        <p>It ends without a result.</p>
      </Action>
      <Action
        label="Resume"
        question="Resume this run?"
        look="primary"
        scope="admin"
        route={path`/runs/${id}/resume`}
      >
        <p>It gets the shop's default budget once more.</p>
      </Action>
    </Item>
  );
}

function troubleOf({ attempts, error }: Troubled, since: string): ReactNode {
  return (
    <>
      {attempts} {attempts === 1 ? 'try' : 'tries'} since <Time at={since} />
      {error && ` · ${error}`}
    </>
  );
}

function Section<Row extends { id: string }>(props: {
  title: string;
  of: Queue<Row>;
  children: (row: Row) => ReactNode;
}): ReactNode {
  const { data, error } = props.of;
  if (!data?.data.length && !error) return null;
  return (
    <Card title={props.title} aside={countOf([props.of])}>
      <Failure error={error} />
      <ul className="items">
        {data?.data.map((row) => (
          <li key={row.id}>{props.children(row)}</li>
        ))}
      </ul>
    </Card>
  );
}

function Item({ title, about, children }: Record<'title' | 'about' | 'children', ReactNode>): ReactNode {
  return (
    <>
      <div>
        <p className="strong">{title}</p>
        <p className="muted">{about}</p>
      </div>
      <div className="row">{children}</div>
    </>
  );
}

import Bot from 'lucide-react/dist/esm/icons/bot';
import type { ReactNode } from 'react';
import { useApi } from '../data/hooks.ts';
import type { Agent, Page, Pause } from '../data/types.ts';
import { Action } from '../ui/action.tsx';
import { Field } from '../ui/controls.tsx';
import { shortId, Time } from '../ui/format.tsx';
import { Empty, Facts, Heading, Id, Notice, Status } from '../ui/parts.tsx';
import { PauseSwitch } from '../ui/pause-switch.tsx';
import { PagedTable } from '../ui/table.tsx';

export function AgentsPage(): ReactNode {
  const pauses = useApi<Page<Pause>>('/pauses', { query: { limit: 1000 }, scope: 'controls:read' }).data
    ?.data;
  const isPaused = (kind: Pause['kind'], id?: string): boolean =>
    !!pauses?.some((pause) => pause.kind === kind && pause.target === id);
  const statusOf = ({ id, disabled }: Agent): string =>
    disabled ? 'disabled' : isPaused('agent', id) ? 'paused' : 'active';
  return (
    <>
      <Heading title="Agents" about="The buying agents that hold a key to this shop.">
        <PauseSwitch route="/pauses/shop" what="all sales" isPaused={isPaused('shop')} namesWhat />
        <Action
          label="Add agent"
          question="Add an agent"
          look="primary"
          scope="agents:write"
          route="/agents"
          result={secretsOf}
        >
          <Field label="Name" name="name" maxLength={256} required />
          <Field
            label="Webhook URL"
            name="webhook_url"
            type="url"
            hint="Optional. Where its orders' events go."
          />
          <Field
            label="UCP profile URL"
            name="profile_url"
            type="url"
            hint="Optional. Binds the key to this profile."
          />
        </Action>
      </Heading>
      <PagedTable<Agent>
        route="/agents"
        query={{}}
        empty={
          <Empty icon={Bot} title="No agents yet">
            Add one to give it a key.
          </Empty>
        }
        columns={[
          {
            title: 'Agent',
            is: 'text',
            cell: ({ id, name, webhook_url }) => (
              <>
                <p className="strong">{name}</p>
                <small>{[shortId(id), webhook_url].filter(Boolean).join(' · ')}</small>
              </>
            ),
          },
          { title: 'Status', cell: (agent) => <Status of={statusOf(agent)} /> },
          { title: 'Added', is: 'wide', cell: ({ created_at }) => <Time at={created_at} /> },
          {
            title: 'Actions',
            is: 'actions',
            cell: (agent) => <AgentActions agent={agent} isPaused={isPaused('agent', agent.id)} />,
          },
        ]}
      />
    </>
  );
}

function AgentActions({
  agent: { id, name, disabled },
  isPaused,
}: {
  agent: Agent;
  isPaused: boolean;
}): ReactNode {
  const verb = disabled ? 'Enable' : 'Disable';
  return (
    <div className="row">
      <PauseSwitch route={`/pauses/agents/${id}`} what={`sales to ${name}`} isPaused={isPaused} />
      <Action
        label="New key"
        question={`Give ${name} a new key?`}
        confirm="Make a new key"
        look="danger"
        scope="agents:write"
        route={`/agents/${id}/rotate_key`}
        body={({ hours }) => ({ overlap_seconds: Number(hours) * 3600 })}
        result={secretsOf}
      >
        <Field
          label="Hours that the old key still works"
          name="hours"
          type="number"
          min={0}
          max={720}
          defaultValue={24}
          hint="After a leak, 0."
          required
        />
      </Action>
      <Action
        label={verb}
        question={`${verb} ${name}?`}
        look={disabled ? undefined : 'danger'}
        scope="agents:write"
        method="PATCH"
        route={`/agents/${id}`}
        body={() => ({ disabled: !disabled })}
      >
        <p>
          {disabled
            ? 'Its key works again.'
            : 'Every request of its is refused, also for checkouts that are open.'}
        </p>
      </Action>
    </div>
  );
}

function secretsOf({ key, webhook_secret: secret }: { key: string; webhook_secret?: string }): ReactNode {
  return (
    <>
      <Notice tone="warn">Copy this now. It is not shown again.</Notice>
      <div className="whole">
        <Facts
          of={{
            Key: <Id of={key} name="key" />,
            'Webhook secret': secret && <Id of={secret} name="webhook secret" />,
          }}
        />
      </div>
    </>
  );
}

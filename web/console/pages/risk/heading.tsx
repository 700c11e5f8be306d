import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useApi } from '../../data/hooks.ts';
import { Action } from '../../ui/action.tsx';
import { Field, Segments } from '../../ui/controls.tsx';
import { Heading, Notice } from '../../ui/parts.tsx';

const KILL_SWITCH = { scope: 'risk:write', route: '/risk/kill_switch' } as const;

export function RiskHeading(): ReactNode {
  const [location, navigate] = useLocation();
  const killSwitch = useApi<{ engaged: boolean; reason?: string }>(KILL_SWITCH.route).data;
  return (
    <>
      <Heading title="Risk">
        {killSwitch?.engaged && (
          <Action
            label="Release kill switch"
            question="Screen payments again?"
            look="primary"
            method="DELETE"
            {...KILL_SWITCH}
          >
            <p>Decisions and recovery messages start again.</p>
          </Action>
        )}
        {killSwitch?.engaged === false && (
          <Action
            label="Kill switch"
            question="Stop all risk decisions?"
            confirm="Engage"
            look="danger"
            method="PUT"
            {...KILL_SWITCH}
          >
            <p>Payments go on unscreened, no recovery message is sent, and held orders stay held.</p>
            <Field label="Reason" name="reason" maxLength={1000} hint="Optional" />
          </Action>
        )}
      </Heading>
      {killSwitch?.engaged && (
        <Notice tone="bad">The kill switch is engaged: payments are not screened. {killSwitch.reason}</Notice>
      )}
      <Segments
        look="tabs"
        label="View"
        value={location}
        options={[
          ['/risk', 'Decisions'],
          ['/risk/policies', 'Policies and rollout'],
        ]}
        onChange={navigate}
      />
    </>
  );
}

import type { ReactNode } from 'react';
import { Action } from './action.tsx';
import { Field } from './controls.tsx';

export function PauseSwitch(props: {
  route: string;
  what: string;
  isPaused: boolean;
  namesWhat?: boolean;
}): ReactNode {
  const { route, what, isPaused, namesWhat } = props;
  const verb = isPaused ? 'Resume' : 'Pause';
  return (
    <Action
      label={namesWhat ? `${verb} ${what}` : verb}
      question={`${verb} ${what}?`}
      look={isPaused ? undefined : 'danger'}
      scope="controls:write"
      method={isPaused ? 'DELETE' : 'PUT'}
      route={route}
    >
      <p>
        {isPaused ? 'New payments are taken again.' : 'No new payment is taken. Those that have begun go on.'}
      </p>
      {!isPaused && (
        <Field label="Reason" name="reason" maxLength={1000} hint="Optional. Agents never see it." />
      )}
    </Action>
  );
}

import type { ReactNode } from 'react';
import type { Timeline } from '../data/types.ts';
import { shortId, Time } from './format.tsx';

export function Steps({ of }: { of: Timeline['steps'] }): ReactNode {
  return (
    <ol className="timeline">
      {of.map(({ at, kind, text, trouble }, index) => (
        <li key={index} className={trouble ? 'trouble' : kind}>
          <span title={text}>{shortId(text)}</span>
          <Time at={at} as="clock" />
        </li>
      ))}
    </ol>
  );
}

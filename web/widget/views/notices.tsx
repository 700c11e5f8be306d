import CircleAlert from 'lucide-react/dist/esm/icons/circle-alert';
import type { ReactNode } from 'react';
import { wordsFor } from '../shop.ts';

export function Alert({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="alert" role="alert">
      <CircleAlert /> <span>{children}</span>
    </p>
  );
}

export function Loading(): ReactNode {
  return <div className="loading" role="status" aria-label="Loading" />;
}

/** In place of an answer that has not come, or has failed. */
export function Unanswered({ query }: { query: { error: Error | null; refetch(): unknown } }): ReactNode {
  if (!query.error) return <Loading />;
  return (
    <div className="stack">
      <Alert>{wordsFor(query.error)}</Alert>
      <button onClick={() => query.refetch()}>Try again</button>
    </div>
  );
}

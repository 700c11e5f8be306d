import { keepPreviousData, useMutation, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { createContext, use, useRef } from 'react';
import { useSearchParams } from 'wouter';
import type { SessionView } from '../../../api/console/router.ts';
import type { Scope } from '../../../src/access/scopes.ts';
import { ApiError, type Call, call, type Query, queryClient } from './client.ts';
import type { Agent, Page } from './types.ts';

export const SessionContext = createContext<SessionView | undefined>(undefined);

export function useSession(): SessionView {
  return use(SessionContext) as SessionView;
}

export function useCan(scope: Scope): boolean {
  return useSession().scopes.includes(scope);
}

export interface Reading {
  query?: Query;
  everyMs?: number;
  /** Without it, nothing is asked. */
  scope?: Scope;
  enabled?: boolean;
  /** Show the last answer while a new question is on its way. */
  keepsLast?: boolean;
}

export function useApi<Answer>(route: string, reading: Reading = {}): UseQueryResult<Answer> {
  const { query, everyMs = 5000, scope, enabled = true, keepsLast } = reading;
  const { scopes } = useSession();
  return useQuery({
    queryKey: ['admin', route, query],
    queryFn: () => call<Answer>(route, { query }),
    enabled: enabled && (!scope || scopes.includes(scope)),
    refetchInterval: ({ state: { error } }) =>
      error instanceof ApiError && error.isRefusal ? false : everyMs,
    placeholderData: keepsLast ? keepPreviousData : undefined,
  });
}

export interface Writer {
  /** Resolves to undefined if the write failed, or if another is under way. */
  send: <Answer>(route: string, request?: Call) => Promise<Answer | undefined>;
  isBusy: boolean;
  error: Error | null;
  reset: () => void;
}

/** One write at a time. Its idempotency key lasts until the outcome is known, so trying again cannot do it twice. */
export function useWriter(): Writer {
  const key = useRef<string>(undefined);
  const isSending = useRef(false);
  const mutation = useMutation({
    mutationFn: ([route, request]: [string, Call?]) => {
      key.current ??= crypto.getRandomValues(new Uint32Array(4)).join('-');
      return call(route, { method: 'POST', ...request, headers: { 'Idempotency-Key': key.current } });
    },
    onSettled(_, error) {
      if (!error || (error instanceof ApiError && error.isRefusal)) key.current = undefined;
      void queryClient.invalidateQueries({ queryKey: ['admin'] });
    },
  });
  return {
    async send<Answer>(route: string, request?: Call) {
      if (isSending.current) return undefined;
      isSending.current = true;
      const answer = await mutation.mutateAsync([route, request]).catch(() => undefined);
      isSending.current = false;
      return answer as Answer | undefined;
    },
    isBusy: mutation.isPending,
    error: mutation.error,
    reset: mutation.reset,
  };
}

export type Params = Record<string, string | undefined>;

/** A view's state lives in the address, so that any view can be linked to. A change goes back to the first page. */
export function useParams(): [Params, (changes: Params) => void] {
  const [search, setSearch] = useSearchParams();
  const change = (changes: Params): void =>
    setSearch(
      (before) => {
        const merged: Params = { ...Object.fromEntries(before), cursor: undefined, ...changes };
        return Object.entries(merged).filter((entry): entry is [string, string] => !!entry[1]);
      },
      { replace: !changes.cursor },
    );
  return [Object.fromEntries(search), change];
}

export function useAgents(): UseQueryResult<Page<Agent>> {
  return useApi('/agents', { query: { limit: 1000 }, scope: 'agents:read', everyMs: 60_000 });
}

export function useAgentName(): (id: string) => string {
  const agents = useAgents().data?.data;
  return (id) =>
    agents?.find((agent) => agent.id === id)?.name ?? (id.length > 20 ? `${id.slice(0, 16)}…` : id);
}

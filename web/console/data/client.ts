import { QueryClient } from '@tanstack/react-query';
import type { SessionView } from '../../../api/console/router.ts';

export const SESSION_KEY = ['session'];

export interface SessionAnswer {
  session: SessionView | null;
}

export type Query = Record<string, string | number | boolean | null | undefined>;

export interface Call {
  method?: string;
  query?: Query;
  body?: object;
  headers?: Record<string, string>;
}

export class ApiError extends Error {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** Whether the request is known to have had no effect. */
  get isRefusal(): boolean {
    return this.status >= 400 && this.status < 500;
  }
}

// Every view polls, which is also its retry. The browser's idea of being offline says nothing of loopback.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

export function setSession(answer: SessionAnswer): void {
  queryClient.setQueryData(SESSION_KEY, answer);
}

export function adminUrl(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => (value ?? '') !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `/admin${path}${search.size > 0 ? `?${search}` : ''}`;
}

/** A template tag for a path, in which an id stays one segment whatever it holds. */
export function path(text: TemplateStringsArray, ...ids: string[]): string {
  return String.raw({ raw: text }, ...ids.map(encodeURIComponent));
}

export async function call<Answer>(
  route: string,
  { method = 'GET', query, body, headers }: Call = {},
): Promise<Answer> {
  const csrfToken = queryClient.getQueryData<SessionAnswer>(SESSION_KEY)?.session?.csrf_token ?? '';
  const response = await fetch(adminUrl(route, query), {
    method,
    headers: { 'X-CSRF-Token': csrfToken, ...headers },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
    signal: method === 'GET' ? AbortSignal.timeout(20_000) : undefined,
  }).catch(() => Promise.reject(new ApiError(0, 'The shop did not answer.')));
  const answer = (await response.json().catch(() => undefined)) as { message?: string } | undefined;
  if (response.ok && answer) return answer as Answer;
  if (response.status === 401) setSession({ session: null });
  throw new ApiError(response.status, answer?.message ?? `The shop answered ${response.status}.`);
}

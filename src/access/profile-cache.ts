import { LRUCache } from 'lru-cache';
import { messageOf } from '../errors.ts';
import type { Outbound } from '../http/outbound.ts';

export const MAX_PROFILE_BYTES = 256 * 1024;
const MAX_CACHED_BYTES = 16 * 1024 * 1024;
const MAX_CACHED = 2000;
/** UCP's floor, whatever the profile's own Cache-Control says. */
const LEAST_AGE_MS = 60_000;
/** A key that its owner withdraws stops working within this time. */
const MOST_AGE_MS = 15 * 60_000;
const FAILURE_AGE_MS = 5000;
const STRANGER_FETCHES_A_MINUTE = 120;

export type ProfileFault = { kind: 'forbidden' | 'unreachable' | 'malformed' | 'busy'; reason: string };
export type Fetched<Profile> = { kind: 'fetched'; profile: Profile } | ProfileFault;

export interface ProfileCacheOptions<Profile> {
  outbound: Pick<Outbound, 'get'>;
  timeoutMs: number;
  /** Keeps what is needed of a document. What it throws is the reason that the profile is malformed. */
  read: (document: unknown) => Profile;
  clock?: { now(): number };
}

/** Agents' profiles. Memory and outgoing requests stay bounded however many URLs callers name. */
export class ProfileCache<Profile> {
  private readonly clock: { now(): number };
  private readonly cached: LRUCache<string, Fetched<Profile>>;
  private readonly refreshedOrigins: LRUCache<string, true>;
  private readonly fetching = new Map<string, Promise<Fetched<Profile>>>();
  private budget = { minute: 0, spent: 0 };

  constructor(private readonly options: ProfileCacheOptions<Profile>) {
    this.clock = options.clock ?? performance;
    const bounds = { max: MAX_CACHED, ttl: LEAST_AGE_MS, ttlResolution: 0, perf: this.clock };
    this.cached = new LRUCache({ ...bounds, maxSize: MAX_CACHED_BYTES });
    this.refreshedOrigins = new LRUCache(bounds);
  }

  /** A registered agent's profile is never held up by the strangers' budget. */
  async get(url: string, isRegistered: boolean): Promise<Fetched<Profile>> {
    return this.cached.get(url) ?? this.fetchOnce(url, isRegistered);
  }

  /** For a key id that the cached profile lacks. Each origin is asked again at most once a minute. */
  async refresh(url: string, isRegistered: boolean): Promise<Fetched<Profile>> {
    const { origin } = new URL(url);
    if (this.refreshedOrigins.has(origin)) return this.fetching.get(url) ?? this.get(url, isRegistered);
    this.refreshedOrigins.set(origin, true);
    return this.fetchOnce(url, isRegistered);
  }

  private async fetchOnce(url: string, isRegistered: boolean): Promise<Fetched<Profile>> {
    const underWay = this.fetching.get(url);
    if (underWay) return underWay;
    if (!isRegistered && !this.spend()) return { kind: 'busy', reason: 'Too many new profiles at once' };
    const fetched = this.fetchAndKeep(url).finally(() => this.fetching.delete(url));
    this.fetching.set(url, fetched);
    return fetched;
  }

  private spend(): boolean {
    const minute = Math.floor(this.clock.now() / 60_000);
    this.budget = { minute, spent: minute === this.budget.minute ? this.budget.spent + 1 : 1 };
    return this.budget.spent <= STRANGER_FETCHES_A_MINUTE;
  }

  private async fetchAndKeep(url: string): Promise<Fetched<Profile>> {
    const { outbound, timeoutMs, read } = this.options;
    const fail = (kind: ProfileFault['kind'], reason: string): ProfileFault => {
      // Anyone can cause a refresh, so a failed one must not evict a good profile.
      if (!this.cached.has(url)) {
        this.cached.set(url, { kind, reason }, { ttl: FAILURE_AGE_MS, size: url.length + reason.length });
      }
      return { kind, reason };
    };

    const reply = await outbound.get(url, { timeoutMs, maxBytes: MAX_PROFILE_BYTES });
    if (reply.kind !== 'answered') {
      return fail(reply.kind === 'too_large' ? 'malformed' : reply.kind, reply.reason);
    }
    if (reply.status !== 200) return fail('unreachable', `Its server answered ${reply.status}, not 200`);
    let profile: Profile;
    try {
      profile = read(JSON.parse(new TextDecoder().decode(reply.body)));
    } catch (error) {
      // The parser's own message would quote a document that the caller may have no right to read.
      return fail('malformed', error instanceof SyntaxError ? 'It is not JSON' : messageOf(error));
    }
    const maxAgeMs = Number(/\bmax-age=(\d+)/i.exec(String(reply.headers['cache-control']))?.[1] ?? 0) * 1000;
    const ttl = Math.min(Math.max(maxAgeMs, LEAST_AGE_MS), MOST_AGE_MS);
    const fetched = { kind: 'fetched', profile } as const;
    this.cached.set(url, fetched, { ttl, size: url.length + reply.body.length });
    return fetched;
  }
}

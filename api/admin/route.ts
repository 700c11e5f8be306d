import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { Operator } from '../../src/access/operator.ts';
import type { Scope } from '../../src/access/scopes.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Api } from '../context.ts';

export interface AdminRequest<Input> {
  /** The `:id` in the path. */
  id: string;
  /** The query of a GET, and the body of anything else. */
  input: Input;
  idempotencyKey?: string;
  operator: Operator;
  /** The body of a route that takes a file. */
  upload?: Readable;
}

/** An admin route as data, so that its schema can also describe it. */
export interface AdminRoute<Input = unknown, Output extends object = object> {
  method: 'get' | 'put' | 'post' | 'patch' | 'delete';
  path: string;
  summary: string;
  /** Needed only where it does not follow from the path and the method: see scopes.ts. */
  scope?: Scope;
  /** The body is a file, and the input is the query. */
  takesFile?: boolean;
  input: z.ZodType<Input>;
  /** Types the answer and describes it, or gives the media type of a `Download` or an `EventStream`. */
  output?: z.ZodType<Output> | 'text/csv' | 'application/json' | 'text/event-stream';
  status?: number;
  handle(api: Api, request: AdminRequest<Input>): Promise<NoInfer<Output>>;
}

/** An answer that is streamed as a file. */
export class Download {
  constructor(
    readonly name: string,
    readonly content: Readable,
  ) {}
}

export function route<Input, Output extends object = object>(
  definition: AdminRoute<Input, Output>,
): AdminRoute {
  return definition;
}

export const noInput = z.strictObject({});

export const pageQuery = z.strictObject({
  cursor: z.string().default(''),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

export const time = z.iso.datetime();

export interface PageOf<View> {
  data: View[];
  next_cursor: string | null;
}

export function page<View>(view: z.ZodType<View>): z.ZodType<PageOf<View>> {
  return z.object({ data: z.array(view), next_cursor: z.string().nullable() });
}

/** `next_cursor` is null once a page comes back short. */
export function pageOf<View extends { id: string }>(data: View[], limit: number): PageOf<View> {
  return { data, next_cursor: data.length === limit ? (data.at(-1)?.id ?? null) : null };
}

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new HttpError(404, 'not_found', `There is no such ${what}.`);
  return value;
}

export function timeOf(epochMs: number): string;
export function timeOf(epochMs: number | undefined): string | undefined;
export function timeOf(epochMs: number | undefined): string | undefined {
  return epochMs === undefined ? undefined : new Date(epochMs).toISOString();
}

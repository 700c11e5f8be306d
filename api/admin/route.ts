import { z } from 'zod';
import { HttpError } from '../../src/http/http-error.ts';
import type { Api } from '../context.ts';

export interface AdminRequest<Input> {
  /** The `:id` in the path. */
  id: string;
  /** The query of a GET, and the body of anything else. */
  input: Input;
  idempotencyKey?: string;
}

/** An admin route as data, so that its schema can also describe it. */
export interface AdminRoute<Input = unknown> {
  method: 'get' | 'put' | 'post' | 'patch' | 'delete';
  path: string;
  summary: string;
  input: z.ZodType<Input>;
  status?: number;
  handle(api: Api, request: AdminRequest<Input>): Promise<object>;
}

export function route<Input>(definition: AdminRoute<Input>): AdminRoute {
  return definition;
}

export const noInput = z.strictObject({});

export const pageQuery = z.strictObject({
  cursor: z.string().default(''),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

/** `next_cursor` is null once a page comes back short. */
export function pageOf<View extends { id: string }>(data: View[], limit: number): object {
  return { data, next_cursor: data.length === limit ? data.at(-1)?.id : null };
}

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new HttpError(404, 'not_found', `There is no such ${what}.`);
  return value;
}

export function timeOf(epochMs: number | undefined): string | undefined {
  return epochMs === undefined ? undefined : new Date(epochMs).toISOString();
}

import { resolve } from 'node:path';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { duration } from '../config/fields.ts';

export const SYSTEM_NAMES = ['stock', 'shipping', 'tax', 'orders'] as const;
export type SystemName = (typeof SYSTEM_NAMES)[number];

export type SystemSource = { url: string } | { module: string };
export type SystemSources = Partial<Record<SystemName, SystemSource>>;

function isLoopback({ hostname }: URL): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  return host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
}

const EITHER = 'Write the URL of a hook, or the path of a module, such as ./systems.ts';

const source = z.string(EITHER).transform((text, context): SystemSource => {
  const refuse = (message: string): never => {
    context.addIssue(message);
    return z.NEVER;
  };
  if (!text.includes('://')) return /\.m?[jt]s$/.test(text) ? { module: text } : refuse(EITHER);
  const url = URL.parse(text);
  if (!url) return refuse(EITHER);
  if (url.username || url.password) return refuse('Keep credentials out of the URL: every call is signed');
  const isSafe = url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
  return isSafe ? { url: text } : refuse('A hook must use HTTPS, unless it is on loopback');
});

export const systemsSchema = z
  .strictObject({
    stock: source.optional(),
    shipping: source.optional(),
    tax: source.optional(),
    orders: source.optional(),
    quoteTimeout: duration.prefault('2s'),
    orderTimeout: duration.prefault('10s'),
  })
  .refine(({ stock, orders }) => !stock || !!orders, {
    path: ['stock'],
    message: 'Set systems.orders too: a count of stock is only right if its system hears of each order',
  })
  .optional();

export type SystemsSettings = NonNullable<z.output<typeof systemsSchema>>;

/** A module's path counts from the shop's folder. */
export function withModulesIn(folder: string, settings: SystemsSettings): SystemsSettings {
  const resolved = { ...settings };
  for (const name of SYSTEM_NAMES) {
    const given = settings[name];
    if (given && 'module' in given) resolved[name] = { module: resolve(folder, given.module) };
  }
  return resolved;
}

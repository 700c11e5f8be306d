const AREAS = ['catalog', 'orders', 'agents', 'controls', 'changes', 'risk'] as const;

export type Area = (typeof AREAS)[number];

/** `admin` includes every other scope, and an area's `write` includes its `read`. */
export const SCOPES = [
  ...AREAS.flatMap((area) => [`${area}:read`, `${area}:write`] as const),
  'audit:read',
  'admin',
] as const;

export type Scope = (typeof SCOPES)[number];

export function permits(held: readonly Scope[], needed: Scope): boolean {
  const enough = ['admin', needed, needed.replace(':read', ':write')];
  return held.some((scope) => enough.includes(scope));
}

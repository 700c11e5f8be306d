import { z } from 'zod';
import type { Api } from '../context.ts';
import { type AdminRoute, noInput, route, timeOf } from './route.ts';

export const signingKeyRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/signing-keys',
    summary: "List the keys in the shop's UCP profile, newest first.",
    input: noInput,
    handle: listKeys,
  }),
  route({
    method: 'post',
    path: '/signing-keys/rotate',
    summary: 'Add a key that takes over signing. With revoke, withdraw all the others at once.',
    input: z.strictObject({ revoke: z.boolean().default(false) }),
    async handle(api, { input }) {
      await api.signingKeys.rotate(input);
      return listKeys(api);
    },
  }),
];

async function listKeys({ signingKeys }: Api): Promise<object> {
  const data = (await signingKeys.published()).map(({ id, signsFrom, publishedUntil }) => ({
    id,
    signs_from: timeOf(signsFrom),
    published_until: timeOf(publishedUntil),
  }));
  return { data };
}

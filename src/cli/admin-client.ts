import { JsonClient } from '../client/http.ts';
import { readDevInfo } from '../dev/data-folder.ts';
import { messageOf, UserError } from '../errors.ts';
import { type DeploymentFlags, openDeployment } from './deployment.ts';

export type AdminFlags = DeploymentFlags & { url?: string };

/** Calls the admin API of a running shop. A refusal is thrown, in the API's own words. */
export type AdminCall = <Body>(method: string, path: string, body?: unknown) => Promise<Body>;

export async function connectAdmin(flags: AdminFlags): Promise<AdminCall> {
  const deployment = await openDeployment(flags);
  const url =
    flags.url ??
    (deployment.isDev ? (await readDevInfo(flags.data)).url : (await deployment.loadShop()).publicUrl);
  if (!url) throw new UserError("Pass --url, the address of the shop's API.");
  const client = new JsonClient(`${url}/admin`, deployment.environment.EVERTILL_OPERATOR_KEY);

  return async <Body>(method: string, path: string, body?: unknown) => {
    const reply = await client
      .send<Body & { message?: string }>(method, path, body)
      .catch((error: unknown) => {
        throw new UserError(`Nothing answers at ${url}. Is the shop running? (${messageOf(error)})`);
      });
    if (reply.status >= 300) throw new UserError(reply.body.message ?? `${url} answered ${reply.status}.`);
    return reply.body;
  };
}

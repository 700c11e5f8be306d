import { JsonClient } from '../client/http.ts';
import { readDevInfo } from '../dev/data-folder.ts';
import { messageOf, UserError } from '../errors.ts';
import { type DeploymentFlags, openDeployment } from './deployment.ts';

export type AdminFlags = DeploymentFlags & { url?: string };

/** Calls the admin API of a running shop. A refusal is thrown, in the API's own words. */
export type AdminCall = <Body>(method: string, path: string, body?: unknown) => Promise<Body>;

export async function connectAdmin(flags: AdminFlags): Promise<AdminCall> {
  return callsTo(await adminClient(flags));
}

export async function adminClient(flags: AdminFlags): Promise<JsonClient> {
  const { environment } = await openDeployment(flags);
  return new JsonClient(`${await shopUrl(flags)}/admin`, environment.EVERTILL_OPERATOR_KEY);
}

export async function shopUrl(flags: AdminFlags): Promise<string> {
  if (flags.url) return flags.url;
  const deployment = await openDeployment(flags);
  const url = deployment.isDev
    ? (await readDevInfo(flags.data)).url
    : (await deployment.loadShop()).publicUrl;
  if (!url) throw new UserError("Pass --url, the address of the shop's API.");
  return url;
}

export function callsTo(client: JsonClient): AdminCall {
  const url = client.url.replace(/\/admin$/, '');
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

import { parseDictionary } from 'structured-headers';
import { z } from 'zod';
import type { PublishedKey } from '../../src/access/signatures.ts';
import { validate } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Outbound } from '../../src/http/outbound.ts';
import { ORDER } from './capabilities.ts';
import { VERSIONS } from './versions.ts';

const MAX_URL_LENGTH = 2048;

/** What Evertill reads of an agent's profile. */
export interface AgentProfile {
  version: string;
  /** The agent's versions of each capability. */
  capabilities: Map<string, string[]>;
  keys: PublishedKey[];
  webhookUrl?: string;
}

// Only what is read is checked. Agents in use leave out links that the schema requires, such as `spec`.
const date = z.iso.date('A version is a date, such as 2026-04-08');
const entry = z.object({ version: date, config: z.looseObject({}).nullish() });
const keys = z.array(z.looseObject({ kid: z.string(), kty: z.string() })).nullish();
const versioned = z.object({ ucp: z.object({ version: date }) });
const profile = z.object({
  ucp: z.object({
    capabilities: z
      .union(
        [
          z.array(entry.extend({ name: z.string() })),
          z
            .record(z.string(), z.array(entry))
            .transform((map) =>
              Object.entries(map).flatMap(([name, all]) => all.map((one) => ({ ...one, name }))),
            ),
        ],
        'Each capability needs a name, and a version that is a date',
      )
      .default([]),
  }),
  signing_keys: keys,
  keys,
});

/** Throws the reason that a document is not a usable profile. */
export function readProfile(document: unknown, outbound: Pick<Outbound, 'objectionTo'>): AgentProfile {
  const { version } = validate(versioned, document).ucp;
  // A later version may have any shape, and is answered as unsupported, not as malformed.
  if (VERSIONS.every(({ name }) => Date.parse(name) < Date.parse(version))) {
    return { version, capabilities: new Map(), keys: [] };
  }

  const { ucp, ...published } = validate(profile, document);
  const capabilities = new Map<string, string[]>();
  for (const each of ucp.capabilities) {
    if (!capabilities.get(each.name)?.push(each.version)) capabilities.set(each.name, [each.version]);
  }
  const orders = ucp.capabilities.filter(({ name }) => name === ORDER);
  const webhookUrl = (orders.find((order) => order.version === version) ?? orders[0])?.config?.webhook_url;
  const objection = webhookUrl !== undefined && objectionTo(webhookUrl, outbound);
  if (objection) throw new Error(`Its webhook_url cannot be used. ${objection}`);
  return {
    version,
    capabilities,
    keys: [...(published.keys ?? []), ...(published.signing_keys ?? [])].filter(({ use }) => use !== 'enc'),
    webhookUrl: webhookUrl as string | undefined,
  };
}

/** The URL in `UCP-Agent` or, over MCP, in the call's own metadata. Where both name one, they must agree. */
export function profileUrlIn(
  header: string,
  inCall: unknown,
  outbound: Pick<Outbound, 'objectionTo'>,
): string {
  const inHeader = header ? profileParameterOf(header) : undefined;
  const url = inCall ?? inHeader;
  const refuse = (message: string): never => {
    throw new HttpError(400, 'invalid_profile_url', message);
  };
  if (url === undefined) {
    refuse(
      'Name your profile: `UCP-Agent: profile="https://..."` or, over MCP, `meta["ucp-agent"].profile`.',
    );
  }
  if (inHeader !== undefined && inHeader !== url) refuse('UCP-Agent and the call name different profiles.');
  const objection = objectionTo(url, outbound);
  return objection ? refuse(`The profile URL cannot be used. ${objection}.`) : (url as string);
}

function profileParameterOf(header: string): unknown {
  try {
    return parseDictionary(header).get('profile')?.[0];
  } catch {
    return undefined;
  }
}

function objectionTo(url: unknown, outbound: Pick<Outbound, 'objectionTo'>): string | undefined {
  if (typeof url !== 'string') return 'It must be a quoted string';
  return url.length > MAX_URL_LENGTH ? `It is over ${MAX_URL_LENGTH} characters` : outbound.objectionTo(url);
}

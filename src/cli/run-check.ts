import { MAX_QUANTITY } from '../checkout/checkout.ts';
import { AcpBuyer } from '../client/acp-buyer.ts';
import { JsonClient } from '../client/http.ts';
import { required } from '../config/environment.ts';
import { messageOf, UserError } from '../errors.ts';
import { type Bench, bodyOf } from '../launch-check/checklist.ts';
import { openInbox } from '../launch-check/inbox.ts';
import { runChecklist } from '../launch-check/run-checklist.ts';
import { type DeploymentFlags, openDeployment } from './deployment.ts';

/** The version in OpenAI's own samples. */
const OPENAI_VERSION = '2025-09-12';

export interface CheckFlags extends DeploymentFlags {
  item?: string;
  country: string;
  region: string;
  postcode: string;
  out: string;
  webhookPort: number;
  webhookUrl?: string;
}

interface ProductView {
  id: string;
  stock?: number | null;
  reserved?: number;
  active: boolean;
  paused: boolean;
  digital?: boolean;
  backorder?: boolean;
}

export async function runCheck(given: string, flags: CheckFlags): Promise<void> {
  const url = baseUrlOf(given);
  const { environment } = await openDeployment(flags);
  const pspUrl = required(environment, 'EVERTILL_SANDBOX_URL', 'this check');
  const pspKey = required(environment, 'EVERTILL_SANDBOX_KEY', 'this check');
  const admin = new JsonClient(`${url}/admin`, environment.EVERTILL_OPERATOR_KEY);
  const unprepared = (error: unknown): never => {
    throw new UserError(`Cannot start the check at ${url}: ${messageOf(error)}`);
  };
  const item = await itemFor(admin, flags.item).catch(unprepared);

  const inbox = await openInbox(flags.webhookPort);
  try {
    const settings = {
      name: 'Launch check',
      acp_profile: 'openai',
      webhook_url: flags.webhookUrl ?? inbox.url,
    };
    const agent = await admin
      .post<{ id: string; key: string; webhook_secret: string }>('/agents', settings)
      .then((reply) => bodyOf(reply, 201))
      .catch(unprepared);
    const bench: Bench = {
      agent: new JsonClient(url, agent.key, { 'API-Version': OPENAI_VERSION }),
      wallet: new AcpBuyer({ url, agentKey: agent.key, pspUrl, pspKey }),
      admin,
      item,
      address: { country: flags.country, state: flags.region, postal_code: flags.postcode },
      webhookSecret: agent.webhook_secret,
      webhooks: inbox.webhooks,
    };
    const failures = await runChecklist(bench, flags.out, console.log).finally(() =>
      admin.send('PATCH', `/agents/${agent.id}`, { disabled: true }),
    );
    // Node speaks nothing older than TLS 1.2, so the calls above have shown it.
    const tls = url.startsWith('https:')
      ? 'passed       TLS 1.2 or later'
      : 'not checked  TLS: the URL is plain HTTP';
    console.log(`${tls}\nnot checked  OpenAI's IP addresses are allowed in: only your firewall knows`);
    console.log(`\n${failures} failed. The logs are in ${flags.out}.`);
    process.exitCode = failures > 0 ? 1 : 0;
  } finally {
    inbox.close();
  }
}

function baseUrlOf(given: string): string {
  const url = URL.parse(given);
  const isLocal = url?.protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname);
  if (url && (isLocal || url.protocol === 'https:')) return url.href.replace(/\/$/, '');
  throw new UserError(
    'The check sends the operator key, so the URL must use HTTPS, or HTTP to this machine.',
  );
}

async function itemFor(admin: JsonClient, id: string | undefined): Promise<Bench['item']> {
  const products = id
    ? [bodyOf(await admin.get<ProductView>(`/products/${encodeURIComponent(id)}`), 200)]
    : bodyOf(await admin.get<{ data: ProductView[] }>('/products?limit=1000'), 200).data;
  for (const { id, active, paused, digital, backorder, stock, reserved = 0 } of products) {
    const units = (stock ?? 0) - reserved;
    if (active && !paused && !digital && !backorder && units > 0 && units < MAX_QUANTITY)
      return { id, tooMany: units + 1 };
  }
  throw new Error('it needs a physical item that is in stock and can run out. Name one with --item.');
}

import { randomUUID } from 'node:crypto';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { AcpBuyer, passedAuthentication, SAMPLE_ADDRESS, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { JsonClient } from '../../src/client/http.ts';
import type { DevInfo } from '../../src/dev/data-folder.ts';
import { SHARED_POSTGRES } from './databases.ts';
import { eventually, evertill, EVERTILL, ROOT, Server } from './processes.ts';
import { Replicas } from './replicas.ts';
import { type Transport, UCP_BUYERS } from './ucp-buyers.ts';
import { agentProfile, type ProfileHost, type ProfileOptions } from './ucp-profiles.ts';

export type Json = ReturnType<typeof JSON.parse>;

/** A temporary folder with `shop/`: the demo shop, with these top-level settings in place of its own. */
export async function makeShopFolder(settings: object = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'evertill-'));
  const file = join(folder, 'shop', 'shop.yaml');
  await cp(join(ROOT, 'examples', 'demo-shop'), join(folder, 'shop'), { recursive: true });
  await writeFile(file, stringify({ ...parse(await readFile(file, 'utf8')), ...settings }));
  return folder;
}

/** Drives a running shop as its operator, its PSP's auditor and an agent. */
export class ShopClient {
  admin!: JsonClient;
  buyer!: AcpBuyer;
  keys!: ConstructorParameters<typeof AcpBuyer>[0];

  connect(keys: ShopClient['keys'] & { operatorKey: string }) {
    this.keys = keys;
    this.admin = new JsonClient(`${keys.url}/admin`, keys.operatorKey);
    this.buyer = new AcpBuyer(keys);
  }

  /** A product of its own keeps a test clear of the others' stock. */
  async addProduct(fields: object = {}, id = `item-${randomUUID()}`) {
    const product = { title: 'Test item', price: 2000, stock: 10, ...fields };
    const { status, body } = await this.admin.send('PUT', `/products/${id}`, product);
    if (status !== 200) throw new Error(`No product was made: ${JSON.stringify(body)}`);
    return id;
  }

  async stockOf(id: string) {
    const { stock, reserved } = (await this.admin.get<Json>(`/products/${id}`)).body;
    return { stock, reserved };
  }

  async addAgent(fields: object = {}) {
    const { status, body } = await this.admin.post<Json>('/agents', { name: 'Test agent', ...fields });
    if (status !== 201) throw new Error(`No agent was made: ${JSON.stringify(body)}`);
    return { ...body, buyer: new AcpBuyer({ ...this.keys, agentKey: body.key }) } as Json & {
      buyer: AcpBuyer;
    };
  }

  /** A newly registered UCP agent, bound to a profile of its own. */
  async addUcpBuyer(host: ProfileHost, version: string, by: Transport, options: ProfileOptions = {}) {
    const profileUrl = host.publish(agentProfile(version, options));
    const { key: agentKey } = await this.addAgent({ profile_url: profileUrl });
    return new UCP_BUYERS[by]({ ...this.keys, agentKey, profileUrl, version });
  }

  async ordersOf(checkoutId: string): Promise<Json[]> {
    return (await this.admin.get<Json>(`/orders?checkout_session_id=${checkoutId}`)).body.data;
  }

  async paymentsOf(checkoutId: string): Promise<Json[]> {
    return (await this.buyer.psp.get<Json>(`/v1/payment_intents?checkout_session_id=${checkoutId}`)).body
      .data;
  }

  /** Waits until a checkout's payments at the PSP have exactly these statuses, in any order. */
  async paymentsBecome(checkoutId: string, ...statuses: string[]) {
    return eventually(async () => {
      const payments = await this.paymentsOf(checkoutId);
      const found = payments.map(({ status }) => status).sort();
      if (String(found) !== String(statuses.toSorted()))
        throw new Error(`The payments are [${found}], not [${statuses}]`);
      return payments;
    });
  }

  async setFaults(faults: object = {}) {
    await this.buyer.psp.send('PUT', '/v1/faults', {
      latency_ms: 0,
      error_rate: 0,
      lost_reply_rate: 0,
      ...faults,
    });
  }

  /** An ACP session with an address. */
  async open(productId: string, quantity = 1, buyer = this.buyer) {
    const items = [{ id: productId, quantity }];
    const { status, body } = await buyer.create({ items, fulfillment_details: { address: SAMPLE_ADDRESS } });
    if (status !== 201) throw new Error(`No session was opened: ${JSON.stringify(body)}`);
    return body;
  }

  /** A session that waits for 3DS, with its token and a way to pass it. */
  async challenged(productId: string, buyer = this.buyer) {
    const opened = await this.open(productId, 1, buyer);
    const token = await buyer.tokenize(opened, SANDBOX_CARDS['3ds']);
    const { body: session } = await buyer.complete(opened.id, token);
    if (session.status !== 'authentication_required')
      throw new Error(`No challenge: ${JSON.stringify(session)}`);
    const pass = (key?: string) =>
      buyer.complete(session.id, token, { authentication_result: passedAuthentication() }, key);
    return { session, token, pass };
  }

  /** A whole ACP purchase. Returns the order as the admin API shows it. */
  async buy(productId: string, quantity = 1, buyer = this.buyer) {
    const session = await this.open(productId, quantity, buyer);
    const { body } = await buyer.complete(session.id, await buyer.tokenize(session));
    const [order] = await this.ordersOf(session.id);
    if (!order) throw new Error(`No order was placed: ${JSON.stringify(body)}`);
    return order;
  }
}

/** How many workers a shop has, and how many API processes. */
export const PROCESSES = SHARED_POSTGRES ? 2 : 1;

/** The variables of a shop whose test is about what each process keeps for itself. */
export const ONE_PROCESS = { TEST_ONE_PROCESS: 'yes' };

/** A real `evertill dev` on free ports, in a temporary folder. On PostgreSQL it has `Replicas`. */
export class DevShop extends ShopClient {
  info!: DevInfo;
  server!: Server;
  readonly data: string;

  private constructor(
    readonly folder: string,
    private readonly env: Record<string, string>,
    private readonly replicas?: Replicas,
  ) {
    super();
    this.data = join(folder, 'data');
  }

  /** With `data`, it starts on a copy of that data folder. */
  static async start(settings: object = {}, env: Record<string, string> = {}, data?: string) {
    const isAlone = !SHARED_POSTGRES || env.DATABASE_URL === '' || env.TEST_ONE_PROCESS;
    const replicas = isAlone ? undefined : await Replicas.prepare();
    const shop = new DevShop(await makeShopFolder({ publicUrl: replicas?.url, ...settings }), env, replicas);
    if (data) await cp(data, shop.data, { recursive: true });
    await shop.restart();
    return shop;
  }

  /** Starts again on the same data, after `kill -9` of everything if it is running. The ports change. */
  async restart() {
    await this.server?.stop();
    const infoFile = join(this.data, 'dev.json');
    await rm(infoFile, { force: true });
    const args = ['dev', '--shop', join(this.folder, 'shop'), '--data', this.data, '--port', '0'];
    this.server = new Server(process.execPath, [EVERTILL, ...args], this.env);
    this.info = await this.server.ready(async () => JSON.parse(await readFile(infoFile, 'utf8')));
    await this.replicas?.join(this.server, this.info.url, this.data, this.env);
    this.info.url = this.replicas?.url ?? this.info.url;
    this.connect(this.info);
  }

  /** Runs an `evertill` command on this shop's data folder. */
  run(...args: string[]) {
    return evertill([...args, '--data', this.data], this.env);
  }

  async close() {
    await this.server.stop();
    await this.replicas?.close();
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

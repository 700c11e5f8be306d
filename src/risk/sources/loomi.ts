import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { z } from 'zod';
import { minorDigits } from '../../money/currency.ts';
import type { Profile } from '../facts.ts';
import type { LoomiSettings } from '../settings.ts';

/** A look-up that would wait longer than this for its turn is given up. */
const LONGEST_QUEUE_MS = 15_000;
const CHURN_LEVELS = { low: 0.3, medium: 0.5, high: 0.8 };

const fields = z.record(z.string(), z.unknown());
const propertiesSchema = z.union([
  z.object({ properties: fields }).transform(({ properties }) => properties),
  fields,
]);
const eventList = z.array(z.object({ type: z.string() }));
const eventsSchema = z.union([eventList, z.object({ events: eventList }).transform(({ events }) => events)]);
const share = z.number().min(0).max(1);
const churnSchema = z.union([
  share,
  z.enum(['low', 'medium', 'high']).transform((level) => CHURN_LEVELS[level]),
]);
const toolResult = z.object({
  isError: z.literal(false).optional(),
  structuredContent: z.unknown().optional(),
  content: z.array(z.object({ text: z.string().optional() })).default([]),
});

export interface Reading {
  /** Absent unless Loomi answered for the customer. */
  profile?: Profile;
  anomalies: string[];
}

type Ask = <Answer>(tool: string, input: object, schema: z.ZodType<Answer>) => Promise<Answer | undefined>;

/** Reads a customer from Loomi Connect over MCP. It never throws: what fails or does not fit its schema is unknown. */
export class Loomi {
  private nextCallAt = 0;
  private project?: { conversionRate?: number; until: number };

  constructor(
    private readonly settings: LoomiSettings,
    private readonly currency: string,
    private readonly token: string,
  ) {}

  async read(customerId: string): Promise<Reading> {
    if (this.nextCallAt > Date.now() + LONGEST_QUEUE_MS)
      return { anomalies: ['Loomi was not asked: too many look-ups wait'] };
    const client = await this.connect().catch(() => undefined);
    if (!client) return { anomalies: ['Loomi could not be reached, or refused the token'] };
    const anomalies: string[] = [];
    try {
      const ask: Ask = (tool, input, schema) =>
        this.call(client, tool, input)
          .then((answer) => schema.parse(answer))
          .catch(() => void anomalies.push(`Loomi gave no usable answer to ${tool}`));
      return { profile: await this.profileOf(customerId, ask, anomalies), anomalies };
    } finally {
      await client.close();
    }
  }

  private async profileOf(customer_id: string, ask: Ask, anomalies: string[]): Promise<Profile | undefined> {
    const { ltvProperty, churnProperty } = this.settings;
    const properties = await ask('get_customer_properties', { customer_id }, propertiesSchema);
    if (!properties) return undefined;
    const scores = await ask('get_customer_prediction_score', { customer_id }, fields);
    const events = await ask('list_customer_events', { customer_id, count: 10 }, eventsSchema);
    const field = <Value>(
      from: Record<string, unknown> | undefined,
      name: string,
      schema: z.ZodType<Value>,
    ): Value | undefined => {
      const { success, data } = schema.nullish().safeParse(from?.[name]);
      if (!success) anomalies.push(`Loomi's ${name} is malformed`);
      return data ?? undefined;
    };
    const ltv = field(properties, ltvProperty, z.number().min(0).max(1e12));
    return {
      ltv: ltv && Math.round(ltv * 10 ** minorDigits(this.currency)),
      tier: field(properties, 'tier', z.string().regex(/^[\w -]{1,40}$/)),
      churn: field(scores, churnProperty, churnSchema),
      recentFailures: events?.filter(({ type }) => /fail|abandon/.test(type)).length,
      conversionRate: await this.conversionRate(ask),
    };
  }

  /** What holds for the whole project is asked for once in each cache period. */
  private async conversionRate(ask: Ask): Promise<number | undefined> {
    const { triggerId, cacheFor } = this.settings;
    if (this.project && this.project.until > Date.now()) return this.project.conversionRate;
    const project: Loomi['project'] = (this.project = { until: Date.now() + cacheFor });
    project.conversionRate = (await ask('execute_analytics', {}, z.object({ conversion_rate: share })))
      ?.conversion_rate;
    // A trigger that is gone shows as an anomaly.
    if (triggerId) await ask('get_api_trigger', { trigger_id: triggerId }, fields);
    return project.conversionRate;
  }

  private async call(client: Client, name: string, input: object): Promise<unknown> {
    const { projectId, callEvery, timeout } = this.settings;
    const turn = Math.max(Date.now(), this.nextCallAt);
    this.nextCallAt = turn + callEvery;
    await sleep(turn - Date.now());
    const result = await client.callTool(
      { name, arguments: { project_id: projectId, ...input } },
      undefined,
      { timeout },
    );
    const { structuredContent, content } = toolResult.parse(result);
    return structuredContent ?? JSON.parse(content[0]?.text ?? '');
  }

  private async connect(): Promise<Client> {
    const [{ Client }, { StreamableHTTPClientTransport }] = await Promise.all([
      import('@modelcontextprotocol/sdk/client/index.js'),
      import('@modelcontextprotocol/sdk/client/streamableHttp.js'),
    ]);
    const client = new Client({ name: 'evertill', version: '1' });
    const requestInit = { headers: { Authorization: `Bearer ${this.token}` }, redirect: 'error' } as const;
    const transport = new StreamableHTTPClientTransport(new URL(this.settings.url), { requestInit });
    await client.connect(transport, { timeout: this.settings.timeout });
    return client;
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { minorDigits } from '../../money/currency.ts';
import type { Profile } from '../facts.ts';
import type { LoomiSettings } from '../settings.ts';

/** Each look-up holds one of the activity slots that payments need too. */
const MAX_LOOK_UPS = 8;

const fields = z.record(z.string(), z.unknown());
const share = z.number().min(0).max(1);

const toolResult = z.object({
  isError: z.literal(false).optional(),
  structuredContent: z.unknown().optional(),
  content: z.array(z.object({ text: z.string().optional() })).default([]),
});

/** Loomi's tools answer with `data`, and can tell of a failure in `success` alone. */
function answerOf<Data>(data: z.ZodType<Data>): z.ZodType<Data> {
  return z.object({ success: z.literal(true).optional(), data }).transform((answer) => answer.data);
}

const matchesSchema = z.object({
  data: z.array(z.object({ id: z.string(), ids: fields })),
  matched_exactly: z.int(),
});
const propertiesSchema = answerOf(
  z.union([z.object({ properties: fields }).transform(({ properties }) => properties), fields]),
);
const scoreSchema = answerOf(
  z.union([share.nullable(), z.object({ score: share.nullable() }).transform(({ score }) => score)]),
);
const eventsSchema = answerOf(z.array(z.object({ type: z.string() })));
const analyticsSchema = answerOf(z.object({ conversion_rate: share }));

export interface Reading {
  /** Absent unless Loomi answered, and empty for someone that it does not know. */
  profile?: Profile;
  anomalies: string[];
}

type Ask = <Answer>(tool: string, input: object, schema: z.ZodType<Answer>) => Promise<Answer | undefined>;

/** Reads a customer from Loomi Connect over MCP. It never throws: what fails or does not fit its schema is unknown. */
export class Loomi {
  private lookUps = 0;
  private nextCallAt = 0;
  private project?: { conversionRate?: number; until: number };

  constructor(
    private readonly settings: LoomiSettings,
    private readonly currency: string,
    private readonly token: string,
  ) {}

  async read(email: string): Promise<Reading> {
    if (this.lookUps >= MAX_LOOK_UPS) return { anomalies: ['Loomi was not asked: too many look-ups wait'] };
    this.lookUps++;
    const client = await this.connect().catch(() => undefined);
    try {
      if (!client) return { anomalies: ['Loomi could not be reached, or refused the token'] };
      const anomalies: string[] = [];
      const ask: Ask = (tool, input, schema) =>
        this.call(client, tool, input)
          .then((answer) => schema.parse(answer))
          .catch(() => void anomalies.push(`Loomi gave no usable answer to ${tool}`));
      return { profile: await this.profileOf(email, ask, anomalies), anomalies };
    } finally {
      this.lookUps--;
      await client?.close();
    }
  }

  private async profileOf(email: string, ask: Ask, anomalies: string[]): Promise<Profile | undefined> {
    const { ltvProperty, churnPredictionId: prediction_id } = this.settings;
    const matches = await ask('list_customers', { query: email, count: 5 }, matchesSchema);
    if (!matches) return undefined;
    const customer_id = internalIdOf(email, matches);
    if (!customer_id) return {};
    const properties = await ask('get_customer_properties', { customer_id }, propertiesSchema);
    if (!properties) return undefined;

    const property = <Value>(name: string, schema: z.ZodType<Value>): Value | undefined => {
      const { success, data } = schema.nullish().safeParse(properties[name]);
      if (!success) anomalies.push(`Loomi's ${name} is malformed`);
      return data ?? undefined;
    };
    const ltv = property(ltvProperty, z.number().min(0).max(1e12));
    const churn = prediction_id
      ? await ask('get_customer_prediction_score', { customer_id, prediction_id }, scoreSchema)
      : undefined;
    const events = await ask('list_customer_events', { customer_id, limit: 10 }, eventsSchema);
    return {
      ltv: ltv && Math.round(ltv * 10 ** minorDigits(this.currency)),
      tier: property('tier', z.string().regex(/^[\w -]{1,40}$/)),
      churn: churn ?? undefined,
      recentFailures: events?.filter(({ type }) => /fail|abandon/.test(type)).length,
      conversionRate: await this.conversionRate(ask),
    };
  }

  /** What holds for the whole project is asked for once in each cache period. */
  private async conversionRate(ask: Ask): Promise<number | undefined> {
    const { analytics, triggerId, cacheFor } = this.settings;
    if (this.project && this.project.until > Date.now()) return this.project.conversionRate;
    const project: Loomi['project'] = (this.project = { until: Date.now() + cacheFor });
    if (analytics)
      project.conversionRate = (await ask('execute_analytics', analytics, analyticsSchema))?.conversion_rate;
    // A trigger that is gone shows as an anomaly.
    if (triggerId) await ask('get_api_trigger', { trigger_id: triggerId }, answerOf(fields));
    return project.conversionRate;
  }

  private async call(client: Client, name: string, input: object): Promise<unknown> {
    const { projectId, callEvery, timeout } = this.settings;
    const turn = Math.max(Date.now(), this.nextCallAt);
    this.nextCallAt = turn + callEvery;
    await sleep(Math.max(0, turn - Date.now()));
    const result = await client.callTool(
      { name, arguments: { project_id: projectId, ...input } },
      { timeout },
    );
    const { structuredContent, content } = toolResult.parse(result);
    return structuredContent ?? JSON.parse(content[0]?.text ?? '');
  }

  private async connect(): Promise<Client> {
    const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
    const client = new Client({ name: 'evertill', version: '1' });
    const requestInit = { headers: { Authorization: `Bearer ${this.token}` }, redirect: 'error' } as const;
    const transport = new StreamableHTTPClientTransport(new URL(this.settings.url), { requestInit });
    await client.connect(transport, { timeout: this.settings.timeout });
    return client;
  }
}

/** The search is fuzzy, and a session without the right to personal data sees every identifier masked. */
function internalIdOf(email: string, matches: z.output<typeof matchesSchema>): string | undefined {
  const { data, matched_exactly: exactly } = matches;
  const isOwn = (value: unknown): boolean => String(value).toLowerCase() === email.toLowerCase();
  const named = data.find(({ ids }) => Object.values(ids).flat().some(isOwn));
  return (named ?? (data.length === 1 && exactly === 1 ? data[0] : undefined))?.id;
}

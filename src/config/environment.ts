import { z } from 'zod';
import { UserError } from '../errors.ts';

const secret = z.string().min(32, 'must have 32 characters or more, such as `openssl rand -hex 32` prints');
const secrets = z
  .string()
  .transform((list) => list.split(',').map((each) => each.trim()))
  .pipe(z.array(secret));
const collector = z.url({ protocol: /^https?$/, error: 'must look like http://collector:4318' });

/** Secrets and addresses, which stay out of the shop folder. docs/configuration.md describes each. */
const schema = z.object({
  DATABASE_URL: z.string().optional(),
  EVERTILL_SECRET: secret,
  EVERTILL_ENCRYPTION_KEYS: z.string(),
  EVERTILL_OPERATOR_KEY: secret,
  EVERTILL_CUSTOMER_SECRET: secret.optional(),
  EVERTILL_WEBHOOK_SECRET: secret.optional(),
  EVERTILL_ORDER_WEBHOOK_SECRETS: secrets.optional(),
  EVERTILL_HOOK_SECRETS: secrets.optional(),
  EVERTILL_METRICS_ADDRESS: z.string().optional(),
  EVERTILL_SANDBOX_URL: z.url().optional(),
  EVERTILL_SANDBOX_KEY: z.string().optional(),
  BLOOMREACH_KEY_ID: z.string().optional(),
  BLOOMREACH_SECRET: z.string().optional(),
  LOOMI_TOKEN: z.string().optional(),
  OTEL_EXPORTER_OTLP_ENDPOINT: collector.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: collector.optional(),
  OTEL_TRACES_SAMPLER_ARG: z.coerce.number().min(0).max(1).optional(),
  SMTP_URL: z.url({ protocol: /^smtps?$/, error: 'must look like smtps://user:password@host' }).optional(),
  STRIPE_SECRET_KEY: z.string().optional(),
  STRIPE_WEBHOOK_SECRET: z.string().optional(),
  STRIPE_API_URL: z.url().optional(),
  TEMPORAL_ADDRESS: z.string().default('127.0.0.1:7233'),
  TEMPORAL_NAMESPACE: z.string().default('default'),
  TEMPORAL_API_KEY: z.string().optional(),
  TEMPORAL_TLS: z.stringbool().optional(),
  TEMPORAL_TLS_SERVER_NAME: z.string().optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_KEY_PATH: z.string().optional(),
  TEMPORAL_UI_URL: z.url().optional(),
});

export type Environment = z.output<typeof schema>;

export function parseEnvironment(variables: Record<string, string | undefined>): Environment {
  const given = Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
  const result = schema.safeParse(given, {
    error: ({ input }) => (input === undefined ? 'is not set' : undefined),
  });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `  ${path.join('.')}: ${message}`);
  throw new UserError(['The environment needs fixing:', ...faults].join('\n'));
}

export function required<Name extends keyof Environment>(
  environment: Environment,
  name: Name,
  neededBy: string,
): NonNullable<Environment[Name]> {
  const value = environment[name];
  if (value === undefined) throw new UserError(`${name} is not set, and ${neededBy} needs it.`);
  return value;
}

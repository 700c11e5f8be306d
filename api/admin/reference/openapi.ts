import { z } from 'zod';
import type { AdminRoute } from '../route.ts';
import { scopeOf } from '../scopes.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface Parameter {
  name: string;
  in: 'path' | 'query' | 'header';
  required: boolean;
  schema: JsonSchema;
}

type Content = Record<string, { schema: JsonSchema }>;

export interface Operation {
  operationId: string;
  tags: [string];
  summary: string;
  security: [{ operatorKey: [scope: string] }];
  parameters: Parameter[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { description: string; content: Content }>;
}

export interface OpenApiDocument {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: object;
}

const errorBody = z.object({
  type: z.enum(['invalid_request', 'processing_error', 'service_unavailable']),
  code: z.string(),
  message: z.string(),
  param: z.string().optional().describe('The JSONPath of the field at fault, or the name of a header'),
});

const ID: Parameter = { name: 'id', in: 'path', required: true, schema: { type: 'string' } };

const IDEMPOTENCY_KEY: Parameter = {
  name: 'Idempotency-Key',
  in: 'header',
  required: false,
  schema: { type: 'string', maxLength: 255 },
};

const FILE: Operation['requestBody'] = {
  required: true,
  content: { 'application/octet-stream': { schema: {} } },
};

export function openApiOf(routes: readonly AdminRoute[], publicUrl: string): OpenApiDocument {
  const paths: OpenApiDocument['paths'] = {};
  for (const route of routes)
    (paths[route.path.replace(':id', '{id}')] ??= {})[route.method] = operationOf(route);
  return {
    openapi: '3.1.0',
    info: {
      title: 'Evertill admin API',
      version: '1',
      description:
        'Send an operator key as a Bearer token. Amounts are integers in minor units, and lists are paged by cursor. ' +
        'An error has a type, a code, a message and, if one field is at fault, its param.',
    },
    servers: [{ url: `${publicUrl}/admin` }],
    paths,
    components: {
      securitySchemes: { operatorKey: { type: 'http', scheme: 'bearer' } },
      schemas: { Error: jsonSchemaOf(errorBody) },
    },
  };
}

function operationOf(route: AdminRoute): Operation {
  const { method, path, summary, output, takesFile, status = 200 } = route;
  const input = jsonSchemaOf(route.input);
  const segments = path.split('/').slice(1);
  const hasBody = method !== 'get' && Object.keys(input.properties ?? input).length > 0;
  const body = hasBody ? { required: !!input.required?.length, content: json(input) } : undefined;
  return {
    operationId: [method, ...segments.map((segment) => segment.replace(':', 'by_'))].join('_'),
    tags: [segments[0] ?? ''],
    summary,
    security: [{ operatorKey: [scopeOf(route)] }],
    parameters: [
      ...(segments.includes(':id') ? [ID] : []),
      ...(method === 'get' || takesFile ? queryOf(input) : []),
      ...(method === 'post' ? [IDEMPOTENCY_KEY] : []),
    ],
    requestBody: takesFile ? FILE : body,
    responses: {
      [status]: {
        description: 'Success',
        content:
          typeof output === 'string'
            ? { [output]: { schema: { type: 'string' } } }
            : json(output ? jsonSchemaOf(output) : { type: 'object' }),
      },
      default: { description: 'An error', content: json({ $ref: '#/components/schemas/Error' }) },
    },
  };
}

function queryOf({ properties = {}, required = [] }: JsonSchema): Parameter[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema: schema as JsonSchema,
  }));
}

function json(schema: JsonSchema): Content {
  return { 'application/json': { schema } };
}

/** The input side describes answers too: it leaves their objects open to the fields that later versions add. */
function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest;
}

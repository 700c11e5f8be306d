import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parse } from 'yaml';
import type { Json } from '../support/shop.ts';

export const SPECS = '../shared/specs/acp';

export const readSpec = (version: string, file: string): Json => {
  const text = readFileSync(`${SPECS}/${version}/${file}`, 'utf8');
  return file.endsWith('.json') ? JSON.parse(text) : parse(text);
};

/** One version's official schemas. Each patch mends a fault in them, and is named. */
export function officialSchemas(version: string) {
  const checkout = readSpec(version, 'json-schema/schema.agentic_checkout.json');
  const { $defs } = checkout;
  if (version === '2025-09-29') {
    // A draft-4 boolean stops compilation, and the closed base forbids the order that completion requires.
    $defs.Item.properties.quantity = { type: 'number', exclusiveMinimum: 0 };
    $defs.CheckoutSessionBase.properties.order = { $ref: '#/$defs/Order' };
  }

  const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
  // The files refer to each other by name, which their own $id values do not allow.
  const add = (name: string, schema: Json) =>
    ajv.addSchema({ ...schema, $id: `https://acp.example/${name}` });
  add('schema.agentic_checkout.json', checkout);
  const webhooks = readSpec(version, 'openapi/openapi.agentic_checkout_webhook.yaml');
  const openapi = readSpec(version, 'openapi/openapi.agentic_checkout.yaml');
  if (version >= '2026-04-17') {
    // OpenAPI's Order lacks fields that the JSON Schema has.
    webhooks.components.schemas.EventDataOrder.allOf = [
      { $ref: 'schema.agentic_checkout.json#/$defs/Order' },
    ];
    for (const name of ['cart', 'feed']) add(name, readSpec(version, `json-schema/schema.${name}.json`));
  }
  add('webhook', { components: webhooks.components });

  const faults = (ref: string, value: unknown) =>
    ajv.validate(`https://acp.example/${ref}`, value)
      ? []
      : ajv.errors?.map(
          ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
        );
  return {
    paths: openapi.paths,
    faultsIn: (value: unknown, name: string, file = 'schema.agentic_checkout.json') =>
      faults(`${file}#/$defs/${name}`, value),
    faultsInWebhook: (value: unknown) => faults('webhook#/components/schemas/WebhookEvent', value),
  };
}

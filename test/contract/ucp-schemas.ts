import { readdirSync, readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import type { Json } from '../support/shop.ts';

/** Applies `ucp_response`, which ajv knows nothing of. What an answer must omit becomes an error here. */
function forResponses(node: Json): Json {
  if (typeof node !== 'object' || node === null) return node;
  if (Array.isArray(node)) return node.map(forResponses);
  const schema: Json = Object.fromEntries(
    Object.entries(node).map(([key, value]) => [key, forResponses(value)]),
  );
  for (const [name, property] of Object.entries<Json>(schema.properties ?? {})) {
    const rule = property?.ucp_response?.transition?.from ?? property?.ucp_response;
    if (!rule) continue;
    const others = (schema.required ?? []).filter((each: string) => each !== name);
    schema.required = rule === 'required' ? [...others, name] : others;
    if (rule === 'omit') schema.properties[name] = false;
  }
  return schema;
}

/** Returns what is wrong with a value under one of a version's official schemas, such as `shopping/order.json`. */
export function officialSchemas(version: string) {
  const folder = `../shared/specs/ucp/${version === '2026-08-25' ? `${version}-reconstructed` : version}/schemas`;
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
  for (const file of readdirSync(folder, { recursive: true }).map(String)) {
    if (file.endsWith('.json'))
      ajv.addSchema(forResponses(JSON.parse(readFileSync(`${folder}/${file}`, 'utf8'))));
  }
  return (name: string, value: unknown) =>
    ajv.validate(`https://ucp.dev/${version}/schemas/${name}`, value) ? [] : ajv.errors;
}

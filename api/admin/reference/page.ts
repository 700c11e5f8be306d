import { html, type Html } from '../../../src/http/html.ts';
import type { JsonSchema, OpenApiDocument, Operation } from './openapi.ts';

export const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; --line: #8884; }
body { display: grid; grid-template-columns: 13rem minmax(0, 56rem); gap: 2rem; margin: 0; padding: 1.5rem; }
nav { position: sticky; top: 1.5rem; align-self: start; display: grid; gap: .25rem; }
h1 { margin-top: 0; } h2 { margin-top: 2.5rem; } h3 { margin: 0; } h4 { margin: 1rem 0 .25rem; }
h3, code { font-family: ui-monospace, monospace; overflow-wrap: anywhere; }
article { border: 1px solid var(--line); border-radius: 8px; padding: 1rem; margin: 1rem 0; }
article p { margin: .25rem 0; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { border-top: 1px solid var(--line); padding: .3rem .5rem .3rem 0; text-align: left; vertical-align: top; }
th { font-weight: normal; }
summary { margin-top: 1rem; font-weight: bold; cursor: pointer; }
@media (max-width: 48rem) { body { display: block; } nav { position: static; margin-bottom: 1rem; } }
`;

interface Field {
  name: string;
  required: boolean;
  schema: JsonSchema;
}

export function referencePage({ info, paths }: OpenApiDocument): Html {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      title: `${method.toUpperCase()} /admin${path}`,
      operation,
    })),
  );
  const tags = [...new Set(operations.map(({ operation }) => operation.tags[0]))];
  const heading = (tag: string): string => tag.charAt(0).toUpperCase() + tag.slice(1).replace(/[_-]/g, ' ');
  const section = (tag: string): Html =>
    html`<h2 id="${tag}">${heading(tag)}</h2>
      ${operations.filter(({ operation }) => operation.tags[0] === tag).map(article)}`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${info.title}</title>
        <link rel="stylesheet" href="reference.css" />
      </head>
      <body>
        <nav>${tags.map((tag) => html`<a href="#${tag}">${heading(tag)}</a>`)}</nav>
        <main>
          <h1>${info.title}</h1>
          <p>${info.description} This page shows <a href="openapi.json">the OpenAPI document</a>.</p>
          ${tags.map(section)}
        </main>
      </body>
    </html>`;
}

function article({ title, operation }: { title: string; operation: Operation }): Html {
  const { operationId, summary, security, parameters, requestBody, responses } = operation;
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const body = fieldsOf(requestBody?.content['application/json']?.schema);
  const answer = fieldsOf(Object.values(responses)[0]?.content['application/json']?.schema);
  return html`<article id="${operationId}">
    <h3>${title}</h3>
    <p>${summary}</p>
    <p>Scope: <code>${security[0].operatorKey[0]}</code></p>
    ${query.length > 0 && [html`<h4>Query</h4>`, table(query)]}
    ${body.length > 0 && [html`<h4>Body</h4>`, table(body)]}
    ${
      answer.length > 0 &&
      html`<details>
        <summary>Answer</summary>
        ${table(answer)}
      </details>`
    }
  </article>`;
}

function table(fields: Field[]): Html {
  const row = ({ name, required, schema }: Field): Html => {
    const byDefault = schema.default !== undefined && `, default ${JSON.stringify(schema.default)}`;
    return html`<tr>
      <th scope="row"><code>${name}</code></th>
      <td>${typeOf(schema)}${required && ', required'}${byDefault}</td>
      <td>${schema.description}</td>
    </tr>`;
  };
  return html`<table>
    ${fields.map(row)}
  </table>`;
}

/** Nested fields are listed under paths such as `items[].id`. */
function fieldsOf(schema: JsonSchema | undefined, path = ''): Field[] {
  if (!schema) return [];
  const own = Object.entries(schema.properties ?? {}).flatMap(([key, child]) => {
    const field = {
      name: path ? `${path}.${key}` : key,
      required: !!schema.required?.includes(key),
      schema: child as JsonSchema,
    };
    return [field, ...fieldsOf(field.schema, field.name)];
  });
  return [
    ...own,
    ...fieldsOf(schema.items as JsonSchema | undefined, `${path}[]`),
    ...alternativesOf(schema).flatMap((each) => fieldsOf(each, path)),
  ];
}

function typeOf(schema: JsonSchema): string {
  const values = schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
  const choices = [...values.map((value) => JSON.stringify(value)), ...alternativesOf(schema).map(typeOf)];
  return (choices.length > 0 ? choices : [schema.format ?? schema.type ?? 'any'].flat()).join(' | ');
}

function alternativesOf({ anyOf, oneOf }: JsonSchema): JsonSchema[] {
  return anyOf ?? oneOf ?? [];
}

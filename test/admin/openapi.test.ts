import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { adminRoutes } from '../../api/admin/router.ts';
import { DevShop, type Json } from '../support/shop.ts';

let shop: DevShop;
let document: Json;
beforeAll(async () => {
  shop = await DevShop.start();
  document = await (await fetch(`${shop.info.url}/admin/openapi.json`)).json();
});
afterAll(() => shop.close());

const ajv = new Ajv2020({ validateFormats: false, allowUnionTypes: true });
const schemaIn = (part: Json) => part.content['application/json'].schema;

test('the document is valid OpenAPI 3.1, and has every route under an id of its own', async () => {
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  const operations: Json[] = Object.values<Json>(document.paths).flatMap(Object.values);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(adminRoutes.length);
  // OpenAPI's own schema does not look inside the schemas.
  for (const { requestBody } of operations)
    for (const { schema } of Object.values<Json>(requestBody?.content ?? {})) ajv.compile(schema);
});

test('a body is described as it is sent, not as the handler gets it', () => {
  const { requestBody, security } = document.paths['/orders/{id}/ship'].post;
  expect(security).toEqual([{ operatorKey: ['orders:write'] }]);
  expect(ajv.validate(schemaIn(requestBody), { lines: [{ line_id: 'li_1', quantity: 1 }] })).toBe(true);
  expect(ajv.validate(schemaIn(requestBody), { lines: [{ lineId: 'li_1', quantity: 1 }] })).toBe(false);
});

test('real answers fit their schemas', async () => {
  await shop.buy(await shop.addProduct());
  await shop.admin.send('PUT', '/pauses/agents/agt_dev', {});
  await shop.admin.post('/operators', { name: 'Test operator', scopes: ['audit:read'] });
  for (const path of [
    '/products',
    '/orders',
    '/agents',
    '/pauses',
    '/operators',
    '/audit_log',
    '/order_feed',
  ]) {
    const { body } = await shop.admin.get<Json>(path);
    const schema = schemaIn(document.paths[path].get.responses[200]);
    expect(body.data).not.toEqual([]);
    expect([path, ajv.validate(schema, body) || ajv.errors]).toEqual([path, true]);
  }
  expect(ajv.validate(document.components.schemas.Error, (await shop.admin.get('/products/none')).body)).toBe(
    true,
  );
});

test('the reference page shows every route, and loads nothing from another host', async () => {
  const response = await fetch(`${shop.info.url}/admin/reference`);
  const page = await response.text();
  expect(page.match(/<article/g)).toHaveLength(adminRoutes.length);
  expect(page).toContain('<code>items[].adjust</code>');
  expect(page).not.toMatch(/(src|href)="[^"]*\/\//);
  expect((await fetch(new URL('reference.css', response.url))).status).toBe(200);
});

import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { scopeOf } from '../../api/admin/scopes.ts';
import { JsonClient } from '../../src/client/http.ts';
import { eventually } from '../support/processes.ts';
import { DevShop, type Json } from '../support/shop.ts';

let shop: DevShop;
beforeAll(async () => void (shop = await DevShop.start()));
afterAll(() => shop.close());

const adminWith = (key: string) => new JsonClient(`${shop.info.url}/admin`, key);
const statusWith = async (key: string, path = '/products') => (await adminWith(key).get(path)).status;
const auditLog = async (query: string) => (await shop.admin.get<Json>(`/audit_log?${query}`)).body;

async function addOperator(...scopes: string[]) {
  const { body } = await shop.admin.post<Json>('/operators', { name: 'Test operator', scopes });
  return { ...body, admin: adminWith(body.key) };
}

describe('scopes', () => {
  test.each([
    ['get', '/products/:id', 'catalog:read'],
    ['post', '/orders/:id/refund', 'orders:write'],
    ['get', '/operators', 'admin'],
    ['get', '/something_new', 'admin'],
  ] as const)('%s %s needs %s', (method, path, scope) => {
    expect(scopeOf({ method, path })).toBe(scope);
  });

  test('a key does what its scopes allow, and cannot widen them or read workflow payloads', async () => {
    const { admin, key } = await addOperator('catalog:write', 'orders:read');
    const product = { title: 'Test item', price: 100, stock: 1 };
    expect((await admin.send('PUT', '/products/scoped', product)).status).toBe(200);
    expect((await admin.get('/products/scoped')).status).toBe(200);
    expect((await admin.get('/orders')).status).toBe(200);
    expect(await admin.post('/orders/ord_1/refund', {})).toMatchObject({
      status: 403,
      body: { code: 'missing_scope', message: expect.stringContaining('orders:write') },
    });
    expect((await admin.post('/operators', { name: 'Wider', scopes: ['admin'] })).status).toBe(403);
    expect((await new JsonClient(shop.info.url, key).post('/codec/decode', { payloads: [] })).status).toBe(
      403,
    );
  });

  test("an agent's key is no operator's, nor the other way round", async () => {
    expect(await statusWith(shop.info.agentKey)).toBe(401);
    const { key } = await addOperator('admin');
    expect((await new JsonClient(shop.info.url, key).get('/checkout_sessions/cs_1')).status).toBe(401);
  });
});

describe('rotation', () => {
  test("an operator's keys overlap, a later rotation never prolongs one, and revoking ends them all", async () => {
    const { id, key: first } = await addOperator('catalog:read');
    const rotate = (body: object) => shop.admin.post<Json>(`/operators/${id}/rotate_key`, body);
    const second = (await rotate({})).body.key;
    expect([await statusWith(first), await statusWith(second)]).toEqual([200, 200]);

    const third = (await rotate({ overlap_seconds: 1 })).body.key;
    const fourth = (await rotate({})).body.key;
    await eventually(async () => (await statusWith(second)) === 401);
    expect([await statusWith(first), await statusWith(third)]).toEqual([401, 200]);

    await shop.admin.post(`/operators/${id}/revoke`, {});
    expect([await statusWith(third), await statusWith(fourth)]).toEqual([401, 401]);
    expect((await rotate({})).status).toBe(409);
  });

  test("an agent's new key sees the checkouts of its old one", async () => {
    const agent = await shop.addAgent();
    const session = await shop.open(await shop.addProduct(), 1, agent.buyer);
    const read = async (key: string) =>
      (
        await fetch(`${shop.info.url}/checkout_sessions/${session.id}`, {
          headers: { Authorization: `Bearer ${key}`, 'API-Version': '2026-01-16' },
        })
      ).status;
    const rotate = async (body: object) =>
      (await shop.admin.post<Json>(`/agents/${agent.id}/rotate_key`, body)).body.key;
    const second = await rotate({});
    expect([await read(agent.key), await read(second)]).toEqual([200, 200]);
    const third = await rotate({ overlap_seconds: 0 });
    expect([await read(agent.key), await read(second), await read(third)]).toEqual([401, 401, 200]);
  });
});

describe('the audit log', () => {
  test('has every write with its outcome, newest first and paged, and no read', async () => {
    const { id, admin } = await addOperator('catalog:write');
    await admin.send('PUT', '/products/audited', { title: 'Test item', price: 150, stock: 2 });
    await admin.get('/products/audited');
    await admin.send('PUT', '/products/audited', { title: 'Test item', price: -1, stock: 2 });
    await admin.post('/orders/ord_1/cancel', {});

    const first = await auditLog(`operator_id=${id}&limit=2`);
    const second = await auditLog(`operator_id=${id}&limit=2&cursor=${first.next_cursor}`);
    expect(second.next_cursor).toBeNull();
    expect([...first.data, ...second.data]).toMatchObject([
      { action: 'POST /orders/:id/cancel', target: 'ord_1', outcome: 'refused', code: 'missing_scope' },
      { action: 'PUT /products/:id', outcome: 'refused', code: 'invalid' },
      {
        operator: { id, name: 'Test operator' },
        target: 'audited',
        fields: { title: null, price: 150, stock: 2 },
        outcome: 'done',
      },
    ]);
  });

  test("names what was made, notes an unknown key, and holds no secret and no buyer's data", async () => {
    const agent = await shop.addAgent();
    const order = await shop.buy(await shop.addProduct());
    await shop.admin.post(`/orders/${order.id}/cancel`, { reason: 'Asked by buyer@example.com' });
    await shop.admin.post('/orders/buyer@example.com/cancel', {});
    await shop.admin.post(`/agents/${agent.key}/rotate_key`, {});
    await adminWith('ok_mistyped').post('/agents', {});

    expect((await auditLog(`target=${agent.id}`)).data).toMatchObject([{ action: 'POST /agents' }]);
    const { data } = await auditLog('limit=1000');
    expect(data[0]).toMatchObject({ action: 'POST /agents', outcome: 'refused', code: 'unauthorized' });
    expect(JSON.stringify(data)).not.toMatch(/example\.com|"(ak|ok|whsec)_/);
  });
});

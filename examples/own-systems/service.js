// A shop's own service, with the four hooks that Evertill calls. It needs nothing but Node.
import { Buffer } from 'node:buffer';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { hooks, orders, products } from './back-office.js';

const { HOOK_SECRET, PORT = 4700 } = process.env;
const MAX_AGE_SECONDS = 300;

if (!HOOK_SECRET) throw new Error("Set HOOK_SECRET to one of Evertill's EVERTILL_HOOK_SECRETS.");

/** The header is `t=<seconds>,v1=<hex>`, with one `v1` for each of Evertill's secrets. */
function isFromEvertill(body, header = '') {
  const [stamp, ...signatures] = header.split(',');
  const time = stamp.replace('t=', '');
  const expected = Buffer.from(
    `v1=${createHmac('sha256', HOOK_SECRET).update(`${time}.${body}`).digest('hex')}`,
  );
  const matches = (given) => given.length === expected.length && timingSafeEqual(given, expected);
  const isFresh = Math.abs(Date.now() / 1000 - Number(time)) <= MAX_AGE_SECONDS;
  return isFresh && signatures.some((signature) => matches(Buffer.from(signature)));
}

function route({ method, url, headers }, body) {
  const [, area, name] = url.split('/');
  if (method === 'POST' && area === 'hooks' && Object.hasOwn(hooks, name)) {
    if (!isFromEvertill(body, headers['evertill-signature'])) return [401, { error: 'Bad signature' }];
    return [200, hooks[name](JSON.parse(body), headers['idempotency-key'])];
  }

  // A window on the back office, for trying the example out. It has no sign-in, so it listens on loopback only.
  if (method === 'GET' && area === 'orders') return [200, orders];
  if (method === 'PUT' && area === 'products' && name) products.set(name, JSON.parse(body));
  if (area === 'products') return [200, Object.fromEntries(products)];
  return [404, { error: 'Not found' }];
}

const server = createServer(async (request, response) => {
  const [status, answer] = await text(request)
    .then((body) => route(request, body))
    .catch((error) => [500, { error: error.message }]);
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(answer));
});
server.listen(Number(PORT), '127.0.0.1', () =>
  console.log(`The shop's service is at http://127.0.0.1:${server.address().port}`),
);

import { request } from 'undici';
import { z } from 'zod';
import { availableUnits, priceAt } from '../../src/catalog/product.ts';
import type { Checkout } from '../../src/checkout/checkout.ts';
import { setbackText } from '../../src/checkout/setback-text.ts';
import { type AcpBuyer, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import {
  carriesAuthentication,
  type Move,
  requestFor,
  TRANSPORTS,
  type Wire,
} from '../../src/client/wire.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { VERSIONS as ACP_VERSIONS } from '../acp/versions.ts';
import { PROFILES_PATH } from '../console/router.ts';
import type { Api } from '../context.ts';
import { VERSIONS as UCP_VERSIONS } from '../ucp/versions.ts';
import { type AdminRoute, found, noInput, route } from './route.ts';

const CARDS_SHOWN = 4;
/** The search would take `find` for a misspelt `fine`. */
const ASKING = /^\s*(please )?(find|show|get|buy|search for|look for|i want|i need)\b/i;
const ONLY_DEV = 'Under `dev` only.';

const WIRES = {
  acp: { versions: ACP_VERSIONS.map(({ name }) => name), transports: [...TRANSPORTS.acp] as string[] },
  ucp: {
    versions: UCP_VERSIONS.map(({ name }): string => name),
    transports: [...TRANSPORTS.ucp] as string[],
  },
};

const wire = z
  .strictObject({ protocol: z.enum(['acp', 'ucp']), version: z.string(), transport: z.enum(TRANSPORTS.ucp) })
  .refine(
    ({ protocol, version, transport }) =>
      WIRES[protocol].versions.includes(version) && WIRES[protocol].transports.includes(transport),
    'The protocol has no such version or transport',
  );

export const cardShape = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string().optional(),
  variants: z.array(z.object({ id: z.string(), label: z.string(), price: z.int(), in_stock: z.boolean() })),
});

export const purchaseShape = z.object({
  id: z.string(),
  status: z.string(),
  title: z.string(),
  totals: z.record(z.string(), z.int()),
  options: z.array(z.object({ id: z.string(), title: z.string(), price: z.int(), selected: z.boolean() })),
  messages: z.array(z.string()),
  order_id: z.string().optional(),
  token: z.string().optional().describe('The payment token, to send again with a 3DS result'),
});

/** The inspector's buying agent. Each step is a real call to this shop's own ACP or UCP routes. */
export const buyerRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/buyer/wires',
    summary: `List the versions and transports that the simulated buyer speaks. ${ONLY_DEV}`,
    input: noInput,
    handle: (api) => Promise.resolve(buyerOf(api) && WIRES),
  }),
  route({
    method: 'get',
    path: '/buyer/products',
    summary: `Search the catalog as the simulated buyer. ${ONLY_DEV}`,
    input: z.strictObject({ query: z.string().max(500) }),
    output: z.object({ data: z.array(cardShape) }),
    async handle(api, { input }) {
      buyerOf(api);
      const { hits } = await api.search.find({ query: input.query.replace(ASKING, ''), limit: CARDS_SHOWN });
      const data = hits.map(({ product: { id, title, description }, variants }) => ({
        id,
        title,
        description,
        variants: variants.map((variant) => ({
          id: variant.id,
          label: Object.values(variant.optionValues ?? {}).join(' / '),
          price: priceAt(variant, Date.now()),
          in_stock: availableUnits(variant) > 0,
        })),
      }));
      return { data };
    },
  }),
  route({
    method: 'post',
    path: '/buyer/checkouts',
    summary: `Open a checkout for one product, with a sample address. ${ONLY_DEV}`,
    input: z.strictObject({ wire, product_id: z.string() }),
    output: purchaseShape,
    handle: (api, { input }) =>
      make(api, input.wire, {
        operation: 'create',
        productId: input.product_id,
        currency: api.shop.currency,
      }),
  }),
  stepRoute(
    'ship',
    'Choose a fulfillment option.',
    { option_id: z.string() },
    (api, { id, quote }, input) => {
      const option = found(
        quote.options.find((each) => each.id === input.option_id),
        'option',
      );
      const basket = { productId: quote.lines[0]?.productId ?? '', currency: quote.currency };
      return make(api, input.wire, { operation: 'update', id, option, ...basket });
    },
  ),
  stepRoute(
    'pay',
    'Get a token for a test card, and pay with it.',
    { card: z.enum(Object.keys(SANDBOX_CARDS) as (keyof typeof SANDBOX_CARDS)[]) },
    async (api, { id, quote }, input) => {
      const payable = {
        id,
        currency: quote.currency.toLowerCase(),
        totals: [{ type: 'total', display_text: 'Total', amount: quote.totals.total }],
        payment_provider: { merchant_id: api.shop.payments.merchantId },
      };
      const token = await buyerOf(api)
        .tokenize(payable, SANDBOX_CARDS[input.card])
        .catch((error: Error) => Promise.reject(new HttpError(422, 'no_token', error.message)));
      return { ...(await make(api, input.wire, { operation: 'complete', id, token })), token };
    },
  ),
  stepRoute(
    'authenticate',
    'Pass the 3DS challenge.',
    { token: z.string() },
    async (api, checkout, input) => {
      const move = { operation: 'complete', id: checkout.id, token: input.token } as const;
      if (carriesAuthentication(input.wire))
        return make(api, input.wire, { ...move, authentication: 'passed' });
      const page = await request(found(checkout.challenge?.url, 'challenge'), {
        method: 'POST',
        body: 'result=pass',
      });
      await page.body.dump();
      return make(api, input.wire, { operation: 'get', id: checkout.id });
    },
  ),
  stepRoute('read', 'Read the checkout.', {}, (api, { id }, input) =>
    make(api, input.wire, { operation: 'get', id }),
  ),
  stepRoute('cancel', 'Cancel the checkout.', {}, (api, { id }, input) =>
    make(api, input.wire, { operation: 'cancel', id }),
  ),
];

type Purchase = z.output<typeof purchaseShape>;

function stepRoute<Shape extends z.ZodRawShape>(
  name: string,
  summary: string,
  fields: Shape,
  step: (
    api: Api,
    checkout: Checkout,
    input: z.output<z.ZodObject<Shape>> & { wire: Wire },
  ) => Promise<Purchase>,
): AdminRoute {
  return route({
    method: 'post',
    path: `/buyer/checkouts/:id/${name}`,
    summary: `${summary} ${ONLY_DEV}`,
    input: z.strictObject({ wire, ...fields }),
    output: purchaseShape,
    async handle(api, { id, input }) {
      buyerOf(api);
      return step(api, found(await api.checkouts.find(id), 'checkout'), input as Parameters<typeof step>[2]);
    },
  });
}

function buyerOf({ devBuyer }: Api): AcpBuyer {
  if (!devBuyer)
    throw new HttpError(404, 'not_found', 'The simulated buyer exists only under `evertill dev`.');
  return devBuyer;
}

/** Sends the request. What came of it is read from the shop's own record, which is the same in every protocol. */
async function make(api: Api, wire: Wire, move: Move): Promise<Purchase> {
  const { shop: client } = buyerOf(api);
  const { method, path, headers, body } = requestFor(
    wire,
    move,
    `${client.url}${PROFILES_PATH}/${wire.version}`,
  );
  const reply = await client.send<unknown>(method, path, body, { 'API-Version': undefined, ...headers });
  const text = JSON.stringify(reply.body);
  const id = /"id":"(cs_[0-9a-f]{32})"/.exec(text)?.[1];
  if (reply.status >= 300 || !id) {
    const cause = /"(?:message|content|detail)":("(?:[^"\\]|\\.)*")/.exec(text)?.[1];
    const message = `The shop answered ${reply.status}${cause ? `: ${JSON.parse(cause) as string}` : '.'}`;
    throw new HttpError(422, 'shop_refused', message);
  }
  return purchaseOf(found(await api.checkouts.find(id), 'checkout'));
}

function purchaseOf({ id, status, quote, setback, order }: Checkout): Purchase {
  return {
    id,
    status,
    title: quote.lines[0]?.title ?? '',
    totals: { ...quote.totals },
    options: quote.options.map((each) => ({
      id: each.id,
      title: each.title,
      price: each.price,
      selected: each.id === quote.selectedOptionId,
    })),
    messages: [...(setback ? [setbackText(setback, quote)] : []), ...quote.problems.map(({ text }) => text)],
    order_id: order?.id,
  };
}

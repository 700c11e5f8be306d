import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { ModelRouter } from '../../src/agents/models/router.ts';
import { agentsSchema } from '../../src/agents/settings.ts';
import { saveProduct } from '../../src/catalog/product-store.ts';
import type { Product } from '../../src/catalog/product.ts';
import { CatalogIndex } from '../../src/catalog/search/catalog-index.ts';
import { embedderOf } from '../../src/catalog/search/embedder.ts';
import { Meanings } from '../../src/catalog/search/meanings.ts';
import { Search, type SearchQuestion } from '../../src/catalog/search/search.ts';
import { useShop } from '../catalog/import-fixture.ts';
import { type ModelStandIn, startModel } from '../support/model-stand-in.ts';
import { plain } from './products.ts';

const shop = useShop();
const log = pino({ enabled: false });
const TOPICS = [/sofa|couch|settee/i, /parka|winter/i, /spoon/i];

let model: ModelStandIn;
let opened: { close(): Promise<void> }[];

const save = (products: Product[]) =>
  shop.database.transaction(async (sql) => {
    for (const product of products) await saveProduct(sql, product);
  });

/** As a process that has just started, and has embedded what it could. */
async function start(name = 'stand-in') {
  const { models } = agentsSchema.parse({ models: [{ ...model.settings, name, tasks: ['embedding'] }] });
  const embedder = embedderOf(new ModelRouter(models, {}));
  if (!embedder) throw new Error('No embedder');
  const index = new CatalogIndex(shop.database.read, log);
  const meanings = new Meanings(shop.database, embedder, log);
  opened.push(index, meanings);
  await meanings.follow(await index.current());
  const search = new Search(shop.database.read, index, meanings);
  return async (question: SearchQuestion) => {
    const { hits, usedEmbeddings } = await search.find(question);
    return { ids: hits.map((hit) => hit.product.id), usedEmbeddings };
  };
}

const textsSent = () => model.requests.splice(0).flatMap(({ body }) => body.input);

beforeEach(async () => {
  opened = [];
  model = await startModel();
  model.vectorOf = (text) => TOPICS.flatMap((topic) => Array(300).fill(topic.test(text) ? 1 : -0.01));
  await save([plain('sofa', 'Sofa', { price: 90000 }), plain('settee', 'Settee'), plain('parka', 'Parka')]);
});
afterEach(async () => {
  await Promise.all(opened.map((each) => each.close()));
  model.close();
});

test('finds by meaning, behind exact matches and within the filters', async () => {
  const find = await start();
  expect(await find({ query: 'something for winter' })).toEqual({ ids: ['parka'], usedEmbeddings: true });
  expect((await find({ query: 'sofa' })).ids).toEqual(['sofa', 'settee']);
  expect((await find({ query: 'couch', maxPrice: 5000 })).ids).toEqual(['settee']);
  expect((await find({ query: 'telescope' })).ids).toEqual([]);
});

test('finds the near ones among more listings than it compares exactly', async () => {
  await save(Array.from({ length: 400 }, (_, at) => plain(`a-${at}`, `Spoon ${at}`)));
  const find = await start();
  expect((await find({ query: 'couch' })).ids).toEqual(['settee', 'sofa']);
  expect((await find({ query: 'spoon' })).usedEmbeddings).toBe(false);
});

test('a restart embeds only what has changed, and another model embeds everything', async () => {
  await start();
  expect(textsSent()).toHaveLength(3);
  await save([plain('parka', 'Long Parka'), plain('sofa', 'Sofa', { price: 5 })]);
  await start();
  expect(textsSent()).toEqual(['Long Parka']);
  await start('another');
  expect(textsSent()).toHaveLength(3);
});

test.each([
  ['answers 500', { status: 500 }],
  ['sends broken JSON', { body: '{' }],
  ['hangs', { hang: 'before_headers' as const }],
])('an endpoint that %s leaves search to the text, and is not asked again at once', async (_, move) => {
  const find = await start();
  textsSent();
  model.answer = () => move;
  expect(await find({ query: 'sofa' })).toEqual({ ids: ['sofa'], usedEmbeddings: false });
  expect(await find({ query: 'parka' })).toEqual({ ids: ['parka'], usedEmbeddings: false });
  expect(textsSent()).toEqual(['sofa']);
});

test('an endpoint that is dead from the start leaves search to the text', async () => {
  model.close();
  expect(await (await start())({ query: 'sofa' })).toEqual({ ids: ['sofa'], usedEmbeddings: false });
});

// With default limits: many buyers at once, many open checkouts, then a soak beside them, with each process's memory.
// Fails on any answer but success or "come back".
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { SAMPLE_ADDRESS, SAMPLE_BUYER, type Session } from '../src/client/acp-buyer.ts';
import type { Reply } from '../src/client/http.ts';
import { DevShop } from '../test/support/shop.ts';
import { median } from './measure.ts';

const { values } = parseArgs({
  options: {
    buyers: { type: 'string', default: '256' },
    open: { type: 'string', default: '10000' },
    minutes: { type: 'string', default: '20' },
  },
});
const [buyers, open, minutes] = [values.buyers, values.open, values.minutes].map(Number);
const OPENING_AT_ONCE = 16;
const SOAKING_AT_ONCE = 4;
const SAMPLE_EVERY_MS = 2000;

let answers: Record<string, number> = {};
let slowestMs = 0;

/** Sends a request under one key, for as long as the shop says when to come back. */
async function patiently(send: (key: string) => Promise<Reply<Session & { code?: string }>>) {
  const key = randomUUID();
  for (;;) {
    const sentAt = Date.now();
    const { status, headers, body } = await send(key);
    const isPaying = body.status === 'in_progress';
    const answer = [status, isPaying ? body.status : body.code].join(' ').trim();
    slowestMs = Math.max(slowestMs, Date.now() - sentAt);
    answers[answer] = (answers[answer] ?? 0) + 1;
    if (isPaying) continue;
    if (status < 300) return body;
    if (![409, 503].includes(status) || !headers['retry-after'])
      throw new Error(`The shop answered ${answer}`);
    await sleep(1000 * Number(headers['retry-after']));
  }
}

async function phase(name: string, atOnce: number, work: () => Promise<void>) {
  const startedAt = Date.now();
  [answers, slowestMs] = [{}, 0];
  // Garbage comes and goes by tens of megabytes, so one reading says little.
  const samples = [memory()];
  const sampling = setInterval(() => samples.push(memory()), SAMPLE_EVERY_MS);
  await Promise.all(Array.from({ length: atOnce }, work)).finally(() => clearInterval(sampling));
  const megabytes = (name: 'evertill' | 'temporal') => {
    const own = samples.map((sample) => sample[name]);
    return { median: median(own), most: Math.max(...own) };
  };
  console.log(
    `${name} in ${Math.round((Date.now() - startedAt) / 1000)} s`,
    JSON.stringify({ answers, slowestMs, evertill: megabytes('evertill'), temporal: megabytes('temporal') }),
  );
}

/** Resident megabytes of the shop's process and of Temporal's. */
function memory() {
  const listing = execFileSync('ps', ['-o', 'rss=,pid=,comm=', '-g', String(shop.server.child.pid)], {
    encoding: 'utf8',
  });
  const megabytes = (mark: string) =>
    Math.round(parseInt(listing.split('\n').find((line) => line.includes(mark))) / 1024);
  return { evertill: megabytes(` ${shop.server.child.pid} `), temporal: megabytes('temporal') };
}

const shop = await DevShop.start();
try {
  const { buyer } = shop;
  const id = await shop.addProduct({ stock: 1e9 });
  const request = { items: [{ id, quantity: 1 }], fulfillment_details: { address: SAMPLE_ADDRESS } };
  const create = () => patiently((key) => buyer.create(request, key));

  const buy = async () => {
    const session = await create();
    const token = await buyer.tokenize(session);
    const who = { buyer: { ...SAMPLE_BUYER, email: `${randomUUID()}@example.com` } };
    const { status } = await patiently((key) => buyer.complete(session.id, token, who, key));
    if (status !== 'completed') throw new Error(`A checkout ended as ${status}`);
  };

  await phase(`${buyers} buyers at once`, buyers, buy);
  let opened = 0;
  await phase(`${open} open checkouts`, OPENING_AT_ONCE, async () => {
    while (opened++ < open) await create();
  });
  for (let minute = 1; minute <= minutes; minute++) {
    const until = Date.now() + 60_000;
    await phase(`Soak, minute ${minute}`, SOAKING_AT_ONCE, async () => {
      while (Date.now() < until) await buy();
    });
  }
} finally {
  await shop.close();
}

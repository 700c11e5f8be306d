import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { afterAll, expect, test } from '@jest/globals';
import Koa from 'koa';
import { flatError, writingErrors } from '../../api/errors.ts';
import { MAX_BODY_BYTES, readJson } from '../../src/http/body.ts';
import { listen } from '../../src/http/listen.ts';

const listener = await listen(0);
listener.serve(new Koa().use(writingErrors(flatError)).use((ctx) => readJson(ctx)));
afterAll(() => listener.close());

function post(bytes) {
  const socket = connect(Number(new URL(listener.url).port), '127.0.0.1');
  socket.write(`POST / HTTP/1.1\r\nHost: shop\r\nContent-Length: ${bytes}\r\n\r\n`);
  return socket;
}

test('a caller that sends all of an oversized body before it reads still gets the refusal', async () => {
  const socket = post(12 * MAX_BODY_BYTES);
  await once(socket.end(Buffer.alloc(12 * MAX_BODY_BYTES)), 'finish');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 413 .*request_too_large/s);
});

test('one that goes on sending is cut off', async () => {
  const megabyte = Buffer.alloc(MAX_BODY_BYTES);
  const sending = pipeline(Array(200).fill(megabyte), post(200 * MAX_BODY_BYTES));
  await expect(sending).rejects.toMatchObject({ code: expect.stringMatching(/EPIPE|ECONNRESET/) });
});

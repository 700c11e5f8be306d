import { afterEach, expect, jest, test } from '@jest/globals';
import { Load } from '../../src/limits/load.ts';

const never = () => new Promise(() => undefined);
const done = async () => 'done';

afterEach(() => void jest.useRealTimers());

test('calls on existing checkouts have twice the room of new ones, and a failure gives its room back', async () => {
  const load = new Load({ callsInFlight: 1, callsAtOnce: 1 }, 10_000);
  await expect(load.opening(() => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  void load.opening(never);
  await expect(load.opening(done)).rejects.toMatchObject({ status: 503 });
  await expect(load.carrying(done)).resolves.toBe('done');
  void load.carrying(never);
  await expect(load.carrying(done)).rejects.toMatchObject({ status: 503 });
});

test('a queue that has used half the time to answer takes no new checkout', async () => {
  jest.useFakeTimers();
  const load = new Load({ callsInFlight: 400, callsAtOnce: 1 }, 10_000);
  for (let each = 0; each < 32; each++) void load.opening(never);
  await expect(load.opening(done)).resolves.toBe('done');
  jest.advanceTimersByTime(5001);
  await expect(load.opening(done)).rejects.toMatchObject({ code: 'overloaded' });
});

test('calls wait for a turn, those on existing checkouts first, and one that waits too long is never sent', async () => {
  jest.useFakeTimers();
  const load = new Load({ callsInFlight: 400, callsAtOnce: 1 }, 10_000);
  const sent = [];
  const send = (name, turn = {}) =>
    load.inTurn({ deadline: Date.now() + 10_000, ...turn }, async () => {
      sent.push(name);
      await new Promise((resolve) => setTimeout(resolve, 3000));
    });
  const ends = Promise.allSettled([
    send('first'),
    send('new', { opens: true }),
    send('late', { opens: true }),
    send('begun'),
  ]);
  await jest.advanceTimersByTimeAsync(20_000);
  expect(sent).toEqual(['first', 'begun', 'new']);
  expect((await ends)[2]).toMatchObject({ reason: { code: 'overloaded' } });
});

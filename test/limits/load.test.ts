import { afterEach, expect, jest, test } from '@jest/globals';
import { Load } from '../../src/limits/load.ts';

const never = () => new Promise(() => undefined);
const done = async () => 'done';

afterEach(() => void jest.useRealTimers());

test('calls on existing checkouts have twice the room of new ones, and a failure gives its room back', async () => {
  const load = new Load(1, 10_000);
  await expect(load.opening(() => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  void load.opening(never);
  await expect(load.opening(done)).rejects.toMatchObject({ status: 503 });
  await expect(load.carrying(done)).resolves.toBe('done');
  void load.carrying(never);
  await expect(load.carrying(done)).rejects.toMatchObject({ status: 503 });
});

test('a queue that has used half the time to answer takes no new checkout', async () => {
  jest.useFakeTimers();
  const load = new Load(400, 10_000);
  for (let each = 0; each < 32; each++) void load.opening(never);
  await expect(load.opening(done)).resolves.toBe('done');
  jest.advanceTimersByTime(5001);
  await expect(load.opening(done)).rejects.toMatchObject({ code: 'overloaded' });
});

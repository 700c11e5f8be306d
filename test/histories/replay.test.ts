import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { evertill, ROOT } from '../support/processes.ts';
import { PATHS } from './paths.ts';

test("the saved history of every path replays against today's code", async () => {
  const files = Object.keys(PATHS).map((name) => join(ROOT, 'test', 'histories', `${name}.json`));
  expect(await evertill(['replay', ...files])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${files.length} replayed, 0 diverged`),
  });
});

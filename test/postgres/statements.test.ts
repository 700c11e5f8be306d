import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import ts from 'typescript';
import { messageOf } from '../../src/errors.ts';
import { openTestDatabase } from '../support/databases.ts';
import { ROOT } from '../support/processes.ts';

/** NULL stands in for every value here, but has no type where a real one would, and is one where a list is many. */
const FROM_THE_NULLS = /is not unique|but expression is of type text|more target columns than expressions/;

function statementsIn(file: string) {
  const found: string[] = [];
  const visit = (node: ts.Node) => {
    if (ts.isTaggedTemplateExpression(node)) {
      const { template } = node;
      const parts = ts.isTemplateExpression(template)
        ? [template.head, ...template.templateSpans.map(({ literal }) => literal)]
        : [template];
      found.push(parts.map(({ text }) => text).join('NULL'));
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(join(ROOT, file), 'utf8'), ts.ScriptTarget.Latest));
  return found.filter((text) => /^\s*(SELECT|INSERT|UPDATE|DELETE|WITH)\b/.test(text));
}

test('PostgreSQL can plan every statement in the source', async () => {
  const statements = ['src', 'api', 'activities']
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`),
    )
    .filter((file) => file.endsWith('.ts') && !file.startsWith('src/sandbox-psp/'))
    .flatMap((file) => statementsIn(file).map((text) => ({ file, text })));
  expect(statements.length).toBeGreaterThan(100);

  const database = await openTestDatabase('statements');
  const faults: string[] = [];
  for (const { file, text } of statements) {
    await database.read(Object.assign([`EXPLAIN ${text}`], { raw: [] })).catch((error) => {
      if (!FROM_THE_NULLS.test(messageOf(error))) faults.push(`${file}: ${messageOf(error)}\n${text}`);
    });
  }
  await database.close();
  expect(faults).toEqual([]);
});

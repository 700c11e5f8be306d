import { isNode, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { messageOf, UserError } from '../errors.ts';

export type Check = <Output>(schema: z.ZodType<Output>) => Output;

/** Parses YAML, and returns a way to check it against a schema. Every fault is told with its line. */
export function parseYaml(text: string, name: string): Check {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter });
  let value: unknown;
  try {
    if (document.errors[0]) throw document.errors[0];
    value = document.toJS();
  } catch (error) {
    throw new UserError(`${name} is not valid YAML: ${messageOf(error)}`);
  }

  const lineOf = (path: PropertyKey[]): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };
  return (schema) => {
    const result = schema.safeParse(value, {
      error: ({ input }) => (input === undefined ? 'This setting is required' : undefined),
    });
    if (result.success) return result.data;
    const faults = result.error.issues.map((issue) => {
      const path =
        issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
      return `  line ${lineOf(path)}, ${path.join('.') || 'top level'}: ${issue.message}`;
    });
    throw new UserError([`${name} needs fixing:`, ...faults].join('\n'));
  };
}

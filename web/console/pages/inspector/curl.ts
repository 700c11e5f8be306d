import type { Exchange } from '../../data/types.ts';

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The request for a POSIX shell. The key is read from $AGENT_KEY, and other redacted values are left to fill in. */
export function curlOf(shopUrl: string, { method, path, request: { headers, body } }: Exchange): string {
  const headerArguments = Object.entries(headers).map(([name, value]) => {
    if (name === 'authorization' || name === 'x-api-key') return '-H "authorization: Bearer $AGENT_KEY"';
    return `-H ${quoted(`${name}: ${value}`)}`;
  });
  const data = body === undefined ? [] : [`--data-raw ${quoted(JSON.stringify(body))}`];
  return [`curl -g -X ${quoted(method)} ${quoted(shopUrl + path)}`, ...headerArguments, ...data].join(
    ' \\\n  ',
  );
}

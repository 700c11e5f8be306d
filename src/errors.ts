/** A fault in what a person supplied. The CLI prints its message, which names the cause and the fix, without a stack. */
export class UserError extends Error {
  override name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

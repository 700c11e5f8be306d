export interface HttpErrorDetails {
  /** The JSONPath of the offending field, or the name of the offending header. */
  param?: string;
  retryAfterSeconds?: number;
}

/** A refusal that the caller may read. Each protocol writes it in its own shape. */
export class HttpError extends Error {
  override name = 'HttpError';

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly details: HttpErrorDetails = {},
  ) {
    super(message);
  }
}

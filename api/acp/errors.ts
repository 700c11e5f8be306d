import type { Agent } from '../../src/access/agent.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Refusal } from '../../src/pricing/quote.ts';
import { flatError } from '../errors.ts';
import { findVersion, type Version, VERSIONS } from './versions.ts';

class VersionError extends HttpError {
  constructor(
    code: string,
    param: string,
    readonly supported: string[],
  ) {
    super(400, code, `Send ${param} with one of: ${supported.join(', ')}.`, { param });
  }
}

/** The version that a caller asks for, among those that have the feature that it is calling. */
export function negotiate(
  name: string | undefined,
  { acpProfile }: Agent,
  param: string,
  hasFeature: (version: Version) => boolean = () => true,
): Version {
  const version = findVersion(name ?? '', acpProfile);
  if (version && hasFeature(version)) return version;
  const newestFirst = VERSIONS.filter(hasFeature)
    .map((each) => each.name)
    .reverse();
  throw new VersionError(name ? 'unsupported_api_version' : 'missing_api_version', param, newestFirst);
}

export function acpError(error: HttpError): object {
  return {
    ...flatError(error),
    supported_versions: error instanceof VersionError ? error.supported : undefined,
  };
}

export function notFound(what: string): HttpError {
  return new HttpError(404, 'not_found', `There is no such ${what}.`);
}

export function conflict({ idempotency }: Version): HttpError {
  const message = 'This Idempotency-Key was used for a different request.';
  return new HttpError(idempotency.conflictStatus, 'idempotency_conflict', message, {
    param: 'Idempotency-Key',
  });
}

export function refusalError({ code, itemIndex, text }: Refusal, { itemsField }: Version): HttpError {
  return itemIndex === undefined
    ? new HttpError(400, code, text, { param: code === 'total_too_large' ? `$.${itemsField}` : '$' })
    : new HttpError(400, 'invalid_item_id', text, { param: `$.${itemsField}[${itemIndex}].id` });
}

import type { Context } from 'koa';
import { findAgentByProfile } from '../../src/access/agent-store.ts';
import type { Agent } from '../../src/access/agent.ts';
import { type Fetched, ProfileCache, type ProfileFault } from '../../src/access/profile-cache.ts';
import { claimDetachedJws } from '../../src/access/signature-store.ts';
import {
  type SignatureFault,
  signatureSchemeOf,
  verifyDetachedJws,
  verifyMessageSignature,
} from '../../src/access/signatures.ts';
import { readBytes } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { deriveId } from '../../src/secrets/tokens.ts';
import { authenticateAgent, keyIn } from '../authentication.ts';
import type { Api } from '../context.ts';
import { type AgentProfile, profileUrlIn, readProfile } from './agent-profile.ts';
import { answerIn } from './errors.ts';
import { type Version, versionFor, VERSIONS } from './versions.ts';

/** All who prove nothing are one caller, so only a checkout's unguessable id protects it. */
const ANONYMOUS = 'anonymous';

const PROFILE_ERRORS: Record<ProfileFault['kind'], [status: number, code: string]> = {
  forbidden: [400, 'invalid_profile_url'],
  unreachable: [424, 'profile_unreachable'],
  malformed: [422, 'profile_malformed'],
  busy: [429, 'rate_limited'],
};

/** An agent that has been let in. */
export interface Visitor {
  caller: string;
  proof: 'key' | 'signature' | 'none';
  profileUrl: string;
  profile: AgentProfile;
  version: Version;
}

/** Decides who is calling, and in which version. Nothing is fetched for a caller that would be turned away anyhow. */
export class Admission {
  private readonly profiles: ProfileCache<AgentProfile>;

  constructor(private readonly api: Api) {
    const { outbound, shop } = api;
    const read = (document: unknown): AgentProfile => readProfile(document, outbound);
    this.profiles = new ProfileCache({ outbound, timeoutMs: shop.ucp.profileTimeout, read });
  }

  async admit(ctx: Context, endpoint: Version, profileInCall?: unknown): Promise<Visitor> {
    const { shop, outbound, secret } = this.api;
    const keyHolder = keyIn(ctx) ? await authenticateAgent(this.api, ctx) : undefined;
    const scheme = signatureSchemeOf(ctx.headers);
    const proof = keyHolder ? 'key' : scheme ? 'signature' : 'none';
    if (proof === 'none' && shop.ucp.access !== 'anyone') throw noProof();

    const profileUrl = profileUrlIn(ctx.get('UCP-Agent'), profileInCall, outbound);
    const agent = await this.agentBehind(profileUrl, keyHolder);
    if (agent && proof === 'none') throw noProof();

    const profile = profileIn(await this.profiles.get(profileUrl, !!agent));
    const version = versionFor(profile.version, endpoint);
    if (!version) {
      const supported = VERSIONS.map(({ name }) => name).join(', ');
      const message = `UCP ${profile.version} is not supported. This shop speaks ${supported}.`;
      throw new HttpError(422, 'version_unsupported', message);
    }
    answerIn(ctx, version);

    const caller = agent?.id ?? (proof === 'none' ? ANONYMOUS : deriveId(secret, 'signer', profileUrl));
    const visitor = { caller, proof, profileUrl, profile, version } as const;
    if (scheme) await this.checkSignature(ctx, scheme, visitor, !!agent);
    ctx.state.caller = caller;
    if (!keyHolder) await this.api.rates.count(caller);
    return visitor;
  }

  /** The registered agent that the call would act as. */
  private async agentBehind(profileUrl: string, keyHolder: Agent | undefined): Promise<Agent | undefined> {
    if (keyHolder?.profileUrl === profileUrl) return keyHolder;
    const owner = await findAgentByProfile(this.api.database.read, profileUrl);
    if (keyHolder && (keyHolder.profileUrl || owner)) {
      throw new HttpError(403, 'profile_not_trusted', 'This API key does not belong to that profile.');
    }
    if (owner?.disabled) throw new HttpError(403, 'forbidden', 'The shop has disabled this agent.');
    if (!keyHolder && !owner && this.api.shop.ucp.access === 'registered') {
      throw new HttpError(403, 'profile_not_trusted', 'The shop has not registered that profile.');
    }
    return keyHolder ?? owner;
  }

  private async checkSignature(
    ctx: Context,
    scheme: Version['signature'],
    { proof, profile, profileUrl, version }: Visitor,
    isRegistered: boolean,
  ): Promise<void> {
    // A JWS covers less than RFC 9421 does, so it is good only where the version knows nothing else.
    if (scheme === 'jws' && version.signature !== 'jws') {
      if (proof === 'key') return;
      throw signatureError({ kind: 'signature_missing', reason: `UCP ${version.name} signs with RFC 9421` });
    }
    const request = {
      method: ctx.method,
      url: this.api.shop.publicUrl + ctx.originalUrl,
      headers: ctx.headers as Record<string, string>,
      body: await readBytes(ctx),
    };
    const verify = scheme === 'jws' ? verifyDetachedJws : verifyMessageSignature;
    let verdict = await verify(request, profile.keys);
    if (verdict.kind === 'key_not_found') {
      verdict = await verify(request, profileIn(await this.profiles.refresh(profileUrl, isRegistered)).keys);
    }
    if (verdict.kind !== 'verified') throw signatureError(verdict);

    if (scheme !== 'jws' || proof === 'key') return;
    if (!(await this.api.database.transaction((sql) => claimDetachedJws(sql, request)))) {
      throw signatureError({ kind: 'signature_invalid', reason: 'It was already used for another request' });
    }
  }
}

export function noProof(): HttpError {
  const message = 'Sign the request, or send an API key as `Authorization: Bearer` or `X-API-Key`.';
  return new HttpError(401, 'signature_missing', message);
}

function profileIn(fetched: Fetched<AgentProfile>): AgentProfile {
  if (fetched.kind === 'fetched') return fetched.profile;
  const [status, code] = PROFILE_ERRORS[fetched.kind];
  const details = fetched.kind === 'busy' ? { retryAfterSeconds: 60 } : {};
  throw new HttpError(status, code, `Your profile cannot be used. ${fetched.reason}.`, details);
}

function signatureError({ kind, reason }: SignatureFault): HttpError {
  const status = kind === 'digest_mismatch' || kind === 'algorithm_unsupported' ? 400 : 401;
  return new HttpError(status, kind, `The signature was not accepted. ${reason}.`);
}

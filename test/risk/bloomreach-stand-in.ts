import { type Received, startReceiver } from '../support/receiver.ts';

const TOKEN = '0f5a4c1e-project';
const ENV = { BLOOMREACH_KEY_ID: 'key-id', BLOOMREACH_SECRET: 'key-secret' };
const BASE = `/track/v2/projects/${TOKEN}/customers`;

/** Bloomreach Engagement's two tracking calls on loopback, after its API reference. Set `failure` to a status. */
export async function startBloomreach() {
  const receiver = await startReceiver();
  const accepted = (path: string, email: string) =>
    receiver
      .accepted(email)
      .filter((request) => request.path === path)
      .map(({ body }) => body);
  const bloomreach = {
    /** For `recovery.bloomreach` in shop.yaml. */
    settings: { url: new URL(receiver.url).origin, projectToken: TOKEN },
    env: ENV,
    failure: undefined as number | undefined,
    requests: receiver.requests,
    updatesOf: (email: string) => accepted(BASE, email),
    eventsOf: (email: string) => accepted(`${BASE}/events`, email),
    close: receiver.close,
  };
  receiver.answer = (request) => bloomreach.failure ?? statusFor(request);
  receiver.reply = ({ status }) =>
    status === 200 && !bloomreach.failure ? { success: true } : { success: false, errors: ['Not accepted'] };
  return bloomreach;
}

function statusFor({ method, path, headers, body }: Received) {
  if (headers.authorization !== `Basic ${btoa(`${ENV.BLOOMREACH_KEY_ID}:${ENV.BLOOMREACH_SECRET}`)}`)
    return 401;
  if (method !== 'POST' || ![BASE, `${BASE}/events`].includes(path)) return 404;
  const isEvent = path.endsWith('/events');
  const seconds = isEvent ? body.timestamp : body.update_timestamp;
  const isValid =
    Object.keys(body.customer_ids ?? {}).length > 0 &&
    typeof body.properties === 'object' &&
    (!isEvent || typeof body.event_type === 'string') &&
    (seconds === undefined || Math.abs(seconds - Date.now() / 1000) < 86_400);
  return isValid ? 200 : 400;
}

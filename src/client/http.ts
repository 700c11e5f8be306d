import { createInterface } from 'node:readline';
import { request } from 'undici';

export interface Reply<Body> {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Body;
}

export type Headers = Record<string, string | undefined>;

/** JSON over HTTP with a Bearer key. A string or a Buffer is sent as it is; an undefined header is left out. */
export class JsonClient {
  /** Sees each request with its answer. */
  onExchange?: (exchange: { request: object; response: Reply<unknown> }) => void;

  constructor(
    readonly url: string,
    private readonly key: string,
    private readonly headers: Headers = {},
  ) {}

  async send<Body>(
    method: string,
    path: string,
    body?: unknown,
    headers: Headers = {},
  ): Promise<Reply<Body>> {
    const url = this.url + path;
    const sent = {
      Authorization: `Bearer ${this.key}`,
      'Content-Type': 'application/json',
      ...this.headers,
      ...headers,
    };
    const response = await request(url, {
      method,
      headers: sent,
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.body.text();
    const isJson = String(response.headers['content-type']).includes('json');
    const reply = {
      status: response.statusCode,
      headers: response.headers,
      body: (isJson ? JSON.parse(text) : text) as Body,
    };
    this.onExchange?.({ request: { method, url, headers: sent, body }, response: reply });
    return reply;
  }

  /** Reads server-sent events as Evertill writes them: a name, then one line of JSON. */
  async *events(path: string): AsyncGenerator<{ event: string; data: unknown }> {
    const headers = { Authorization: `Bearer ${this.key}`, ...this.headers };
    const { statusCode, body } = await request(this.url + path, { headers });
    if (statusCode !== 200) throw new Error(`${statusCode} ${await body.text()}`);
    let event = '';
    for await (const line of createInterface(body)) {
      if (line.startsWith('event: ')) event = line.slice('event: '.length);
      if (line.startsWith('data: ')) yield { event, data: JSON.parse(line.slice('data: '.length)) };
    }
  }

  get<Body>(path: string): Promise<Reply<Body>> {
    return this.send('GET', path);
  }

  post<Body>(path: string, body?: unknown, idempotencyKey?: string): Promise<Reply<Body>> {
    return this.send('POST', path, body, { 'Idempotency-Key': idempotencyKey });
  }
}

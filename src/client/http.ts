import { request } from 'undici';

export interface Reply<Body> {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Body;
}

export type Headers = Record<string, string | undefined>;

/** JSON over HTTP with a Bearer key. A string or a Buffer is sent as it is; an undefined header is left out. */
export class JsonClient {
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
    const response = await request(this.url + path, {
      method,
      headers: {
        Authorization: `Bearer ${this.key}`,
        'Content-Type': 'application/json',
        ...this.headers,
        ...headers,
      },
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.body.text();
    const isJson = String(response.headers['content-type']).includes('json');
    return {
      status: response.statusCode,
      headers: response.headers,
      body: (isJson ? JSON.parse(text) : text) as Body,
    };
  }

  get<Body>(path: string): Promise<Reply<Body>> {
    return this.send('GET', path);
  }

  post<Body>(path: string, body?: unknown, idempotencyKey?: string): Promise<Reply<Body>> {
    return this.send('POST', path, body, { 'Idempotency-Key': idempotencyKey });
  }
}

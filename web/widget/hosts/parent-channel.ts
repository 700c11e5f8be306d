import type { Fields } from './host.ts';

const ANSWER_WITHIN_MS = 60_000;
const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' };

interface Message {
  jsonrpc?: string;
  id?: number | string;
  method?: string;
  params?: Fields;
  result?: unknown;
  error?: { message: string };
}

/** JSON-RPC with the window that frames the widget. The SDK's own client would double the widget's size. */
export class ParentChannel {
  private readonly waiting = new Map<Message['id'], (answer: Message) => void>();
  private lastId = 0;

  constructor(private readonly handlers: Map<string, (params: Fields) => void>) {
    addEventListener('message', ({ source, data }: MessageEvent<Message | null>) => {
      // A host's origin is not known beforehand, and may be opaque. Only the browser sets `source`.
      if (source === parent && data?.jsonrpc === '2.0') this.receive(data);
    });
  }

  request<Result>(method: string, params: Fields): Promise<Result> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }: Message): void => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if (error) reject(new Error(error.message));
        else resolve(result as Result);
      };
      const timer = setTimeout(settle, ANSWER_WITHIN_MS, { error: { message: 'The host did not answer.' } });
      this.waiting.set(id, settle);
      this.send({ id, method, params });
    });
  }

  send(message: Message): void {
    parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
  }

  private receive(message: Message): void {
    const { id, method, params = {} } = message;
    if (method === undefined) return this.waiting.get(id)?.(message);
    const handle = this.handlers.get(method);
    handle?.(params);
    if (id !== undefined) this.send(handle ? { id, result: {} } : { id, error: METHOD_NOT_FOUND });
  }
}

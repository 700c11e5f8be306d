import type { Delivery } from '../notices/notice.ts';

export interface Message {
  /** Letters, digits, `_` and `-`. It becomes the Message-ID, so keep it the same on every retry. */
  id: string;
  /** One bare address. */
  to: string;
  subject: string;
  text: string;
  html?: string;
  headers?: Record<string, string>;
}

/** Sends the shop's email. It tries once, and retries are the caller's job. */
export interface Mailer {
  send(message: Message): Promise<Delivery>;
}

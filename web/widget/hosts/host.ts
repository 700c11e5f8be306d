import type { CallToolResult } from '@modelcontextprotocol/client';

export type Fields = Record<string, unknown>;
export type Theme = 'light' | 'dark';

/** What the widget asks of a chat host, whichever bridge it has. */
export interface Host {
  callTool(name: string, args: Fields): Promise<CallToolResult>;
  openLink(url: string): Promise<void>;
  /** Replaces what the model knows of the widget. */
  tellModel(text: string): Promise<unknown>;
  reportHeight(pixels: number): void;
}

export interface HostListener {
  onTheme(theme: Theme): void;
  /** The model's call that opened the widget has ended. A failed one has no output. */
  onOpened(input: Fields, output: Fields): void;
}

import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Fields, Theme } from '../widget/hosts/host.ts';

/** What the page offers a widget, over either bridge. */
export interface Chat {
  frame: HTMLIFrameElement;
  /** The model's call, which the widget is opened for. */
  input: Fields;
  result: CallToolResult;
  theme: Theme;
  callTool(name: string, args: Fields): Promise<CallToolResult>;
  openLink(url: string): boolean;
  tellModel(context: unknown): void;
  setHeight(pixels: number): void;
}

/** Loads the widget into the frame, and returns the way to change its theme. */
export type Mount = (html: string, chat: Chat) => Promise<(theme: Theme) => void>;

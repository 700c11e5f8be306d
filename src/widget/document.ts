import { createHash } from 'node:crypto';
import type { Shop } from '../config/shop.ts';
import { html } from '../http/html.ts';
import { themeCss } from './theme.ts';

/** How the widget talks to its host: by the MCP Apps standard, or through `window.openai`. */
export type Bridge = 'mcp-apps' | 'openai';

/** What the widget knows before its first call. Hosts cache the document, so it holds nothing of a buyer. */
export interface WidgetConfig {
  bridge: Bridge;
  name: string;
  currency: string;
  logo?: string;
  imageHosts: string[];
  pointsPerUnit: number;
}

export interface Bundle {
  script: string;
  style: string;
}

/** The whole widget as one file. Its policy runs this script and this style alone, and lets it fetch only pictures. */
export function widgetDocument(
  { name, currency, widget, loyalty }: Shop,
  bundle: Bundle,
  bridge: Bridge,
): string {
  const { logo, imageHosts } = widget;
  const config: WidgetConfig = {
    bridge,
    name,
    currency,
    logo,
    imageHosts,
    pointsPerUnit: loyalty.pointsPerUnit,
  };
  const script = asParsed(bundle.script).replace(/<(?=\/?script|!--)/gi, '\\x3c');
  const style = asParsed(bundle.style + themeCss(widget));
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    ['img-src data:', ...imageHosts].join(' '),
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  const head = html`<meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="referrer" content="no-referrer" />
    <meta http-equiv="Content-Security-Policy" content="${policy}" />
    <title>${name}</title>`;
  const root = html`<div id="root" data-config="${JSON.stringify(config)}"></div>`;
  return `<!doctype html><html lang="en"><head>${head.text}<style>${style}</style></head><body>${root.text}<script type="module">${script}</script></body></html>`;
}

/** A browser hashes an element's text after it has normalized the line ends. */
function asParsed(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

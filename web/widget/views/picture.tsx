import { type CSSProperties, type ReactNode, useState } from 'react';
import { config } from '../config.ts';

/** A product's picture, or its initial where there is none that the widget's policy lets it load. */
export function Picture({ url, title }: { url?: string; title: string }): ReactNode {
  const [broken, setBroken] = useState<string>();
  if (url && url !== broken && config.imageHosts.some((origin) => url.startsWith(`${origin}/`)))
    return <img className="picture" src={url} alt="" loading="lazy" onError={() => setBroken(url)} />;

  // By the first word, so that a variant has its family's color.
  const letters = [...(title.trim().split(' ')[0] ?? '')];
  const hue = letters.reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  const style = { '--hue': hue } as CSSProperties;
  return <span className="picture initial" style={style} data-initial={letters[0]} aria-hidden />;
}

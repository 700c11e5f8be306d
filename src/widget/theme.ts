import type { WidgetSettings } from './settings.ts';

/** The merchant's rules, which follow the widget's own and so override them. */
export function themeCss({ accent, darkAccent = accent, radius, font, css }: WidgetSettings): string {
  const colors = (fill: string): string => `--accent: ${fill}; --on-accent: ${inkOn(fill)};`;
  return [
    `:root { --radius: ${radius}px; }`,
    accent && `:root:not([data-theme='dark']) { ${colors(accent)} }`,
    darkAccent && `:root[data-theme='dark'] { ${colors(darkAccent)} }`,
    font && `body { font-family: ${font}; }`,
    css,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Black or white, whichever has more contrast by WCAG's formula. One of the two always reaches 4.5. */
export function inkOn(fill: string): string {
  const luminance = [0.2126, 0.7152, 0.0722].reduce((total, weight, index) => {
    const channel = parseInt(fill.slice(1 + index * 2, 3 + index * 2), 16) / 255;
    return total + weight * (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4);
  }, 0);
  return (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) ? '#000' : '#fff';
}

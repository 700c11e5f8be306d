class Markup {
  constructor(readonly text: string) {}
}

export type Html = Markup;

type Content = Html | string | number | false | undefined | Content[];

/** A template tag that escapes every value, apart from other `html` templates. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Markup(parts.reduce((built, part, index) => built + render(values[index - 1]) + part));
}

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

import { z } from 'zod';
import { webUrl } from '../config/fields.ts';

const COLOR = "Write a color in quotes, such as '#14594a'";
const color = z.string(COLOR).regex(/^#[0-9a-f]{6}$/i, COLOR);

/** These go into a content security policy, where a space or a semicolon would add a rule. */
const origin = z
  .string()
  .regex(
    /^(https:\/\/[a-z0-9-]+(\.[a-z0-9-]+)*|http:\/\/(127\.0\.0\.1|localhost))(:\d{1,5})?\/?$/i,
    'Write an https origin with no path, such as https://cdn.shop.example',
  )
  .refine((text) => URL.canParse(text), { error: 'This is not a valid origin', abort: true })
  .transform((text) => new URL(text).origin);

export const widgetSchema = z
  .strictObject({
    accent: color.optional(),
    darkAccent: color.optional(),
    radius: z.int().min(0).max(24).default(12),
    font: z
      .string()
      .regex(/^[\p{L}\p{N} ,'"-]+$/u, 'Write a list of fonts, such as Georgia, serif')
      .optional(),
    logo: webUrl.optional(),
    css: z
      .string()
      .refine((css) => !css.includes('</'), 'CSS must not hold "</"')
      .optional(),
    imageHosts: z.array(origin).default([]),
    paymentHosts: z.array(origin).default([]),
    openaiDomain: origin.optional(),
    keyInUrl: z.boolean().default(false),
  })
  .refine(({ logo, imageHosts }) => !logo || imageHosts.includes(URL.parse(logo)?.origin ?? ''), {
    path: ['logo'],
    error: "Add the logo's origin to widget.imageHosts",
  })
  .prefault({});

export type WidgetSettings = z.output<typeof widgetSchema>;

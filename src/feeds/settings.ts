import { z } from 'zod';
import { country } from '../config/pricing-schema.ts';

export const feedsSchema = z
  .strictObject({
    productUrl: z
      .string()
      .regex(
        /^https?:\/\/\S+\{id\}\S*$/,
        'Write a URL with {id} in it, such as https://shop.example/products/{id}',
      )
      .optional(),
    country: country.optional(),
  })
  .prefault({});

import { z } from 'zod';
import { duration } from '../config/fields.ts';

export const cartsSchema = z.strictObject({ expiresAfter: duration.prefault('7d') }).prefault({});

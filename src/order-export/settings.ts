import { z } from 'zod';
import { webUrl } from '../config/fields.ts';

/** docs/admin-api.md describes it. */
export const orderExportSchema = z.strictObject({ webhookUrl: webUrl.optional() }).prefault({});

import type { Migration } from '../database.ts';
import { catalog } from './catalog.ts';
import { commerce } from './commerce.ts';

export const migrations: Migration[] = [catalog, commerce];

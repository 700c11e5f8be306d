import type { Migration } from '../database.ts';
import { catalog } from './catalog.ts';

export const migrations: Migration[] = [catalog];

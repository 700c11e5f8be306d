import type { WidgetConfig } from '../../src/widget/document.ts';

export const root = document.getElementById('root') as HTMLElement;

export const config = JSON.parse(root.dataset.config ?? '') as WidgetConfig;

import { singleFile } from '../vite-app.ts';

export default singleFile('widget', 'main.tsx');

import { webApp } from '../vite-app.ts';

export default webApp('console', { base: '/console/' });

import { webApp } from '../vite-app.ts';

// Tree-shaking React takes much of the build's time and saves little.
export default webApp('console', { base: '/console/', build: { rollupOptions: { treeshake: false } } });

import Store from 'lucide-react/dist/esm/icons/store';
import { createRoot } from 'react-dom/client';

createRoot(document.getElementById('root') as HTMLElement).render(
  <h1>
    <Store /> Evertill
  </h1>,
);

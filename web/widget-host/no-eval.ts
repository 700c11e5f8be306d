import { config } from 'zod';

// Otherwise zod tries `eval` while the bridge's schemas load, which the page's policy reports.
config({ jitless: true });

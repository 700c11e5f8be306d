#!/usr/bin/env node
import { enableCompileCache, flushCompileCache } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';

// Takes a fifth off every later start. Node itself writes the cache only on a clean exit.
enableCompileCache(join(homedir(), '.cache', 'evertill', 'compiled'));
setTimeout(flushCompileCache, 5000).unref();

await import('../dist/src/cli/main.js');

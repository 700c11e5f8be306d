// Installs and builds whatever is stale, so that `npm start` and `npm test` work in a fresh clone.
import { exec, execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const BUILT = 'dist/.built';

const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);
const run = (command) => execSync(command, { stdio: 'inherit' });
const within = (folder) => [
  folder,
  ...readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
];

function isInstalled() {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  return Object.entries(packages).every(([path, { version, optional }]) => {
    const manifest = `${path}/package.json`;
    if (path === '' || optional) return true;
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
  });
}

if (!isInstalled()) run('npm ci --include=dev');

const { include } = JSON.parse(readFileSync('tsconfig.json', 'utf8'));
const inputs = [
  'package-lock.json',
  'tsconfig.json',
  'tsconfig.types.json',
  ...include.filter(existsSync).flatMap(within),
];
if (inputs.some((path) => changedAt(path) > changedAt(BUILT))) {
  rmSync('dist', { recursive: true, force: true });
  // Only what the package exports gets declarations, and beside the rest of the build.
  const declared = promisify(exec)('node node_modules/typescript/bin/tsc -p tsconfig.types.json');
  // Types are the job of `npm run typecheck`; leaving them out makes the build several times faster.
  run('node node_modules/typescript/bin/tsc --noCheck --noResolve');
  if (existsSync('dist/worker/build-bundle.js')) run('node dist/worker/build-bundle.js');
  await declared;
  writeFileSync(BUILT, '');
}

// Installs and builds whatever is stale, so that `npm start` and `npm test` work in a fresh clone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';

const BUILT = '.built';

// As `prepare`, this builds for `npm pack` and for an install from git. npm also runs `prepare` after
// `npm ci`, which this script itself calls, and before every `npx evertill` in a clone.
const { npm_lifecycle_event: event, npm_command: npmCommand } = process.env;
if (event === 'prepare' && ['ci', 'exec'].includes(npmCommand)) process.exit();

const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);
const within = (folder) => [
  folder,
  ...readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
];

async function run(command) {
  const [status] = await once(spawn(command, { shell: true, stdio: 'inherit' }), 'exit');
  if (status !== 0) throw new Error(`${command} failed.`);
}

function isInstalled() {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  return Object.entries(packages).every(([path, { version, optional }]) => {
    const manifest = `${path}/package.json`;
    if (path === '' || optional) return true;
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
  });
}

if (!isInstalled()) await run('npm ci --include=dev');

const isStale = (output, inputs) =>
  ['package-lock.json', ...inputs].some((path) => changedAt(path) > changedAt(`${output}/${BUILT}`));

async function buildServer() {
  const { include } = JSON.parse(readFileSync('tsconfig.json', 'utf8'));
  const sources = include.filter(existsSync).flatMap(within);
  if (!isStale('dist', ['tsconfig.json', 'tsconfig.types.json', ...sources])) return;
  for (const name of [BUILT, ...include]) rmSync(`dist/${name}`, { recursive: true, force: true });
  // Only what the package exports gets declarations, and beside the rest of the build.
  const declared = run('node node_modules/@typescript/native/bin/tsc -p tsconfig.types.json');
  // Types are the job of `npm run typecheck`; leaving them out makes the build several times faster.
  await run('node node_modules/@typescript/native/bin/tsc --noCheck --noResolve');
  await Promise.all([declared, run('node dist/worker/build-bundle.js')]);
  writeFileSync(`dist/${BUILT}`, '');
}

async function buildWebApp(folder) {
  if (!isStale(`dist/${folder}`, ['web/tsconfig.json', 'web/vite-app.ts', ...within(folder)])) return;
  await run(`node node_modules/vite/bin/vite.js build --config ${folder}/vite.config.ts`);
  writeFileSync(`dist/${folder}/${BUILT}`, '');
}

const webApps = readdirSync('web')
  .map((name) => `web/${name}`)
  .filter((folder) => existsSync(`${folder}/vite.config.ts`));

await Promise.all([buildServer(), ...webApps.map(buildWebApp)]);

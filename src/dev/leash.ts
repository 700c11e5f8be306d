// Runs a command for as long as its own standard input stays open. That pipe closes when the parent dies,
// even by kill -9, so no orphaned server is left holding the ports and the database file.
import { spawn } from 'node:child_process';

const [command = '', ...args] = process.argv.slice(2);
const child = spawn(command, args, { stdio: ['ignore', 'inherit', 'inherit'] });
child.on('exit', (code) => process.exit(code ?? 1));
process.stdin.on('close', () => child.kill('SIGKILL')).resume();
// Ctrl-C reaches the whole process group. The parent decides when this ends.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

import { Command } from 'commander';
import { UserError } from '../errors.ts';
import { backupCommand, restoreCommand, resumeCommand } from './backup.ts';
import { buyCommand } from './buy.ts';
import { buyerCommand } from './buyer.ts';
import { catalogCommand } from './catalog.ts';
import { chatCommand } from './chat.ts';
import { checkCommand } from './check.ts';
import { competitorsCommand } from './competitors.ts';
import { evalCommand } from './eval.ts';
import { historyCommand } from './history.ts';
import { doctorCommand, initCommand } from './onboarding.ts';
import { ordersCommand } from './orders.ts';
import { riskCommand } from './risk.ts';
import { runsCommand } from './runs.ts';
import { explainCommand, reconcileCommand, replayCommand } from './inspection.ts';
import { keysCommand } from './keys.ts';
import { feedCommand } from './feed.ts';
import { sandboxPspCommand } from './sandbox-psp.ts';
import { devCommand, serveCommand } from './servers.ts';

const program = new Command('evertill').description(
  'The checkout backend that lets a shop sell to AI agents.',
);
program.addCommand(initCommand());
program.addCommand(devCommand());
program.addCommand(serveCommand());
program.addCommand(doctorCommand());
program.addCommand(buyCommand());
program.addCommand(chatCommand());
program.addCommand(catalogCommand());
program.addCommand(historyCommand());
program.addCommand(evalCommand());
program.addCommand(ordersCommand());
program.addCommand(buyerCommand());
program.addCommand(runsCommand());
program.addCommand(riskCommand());
program.addCommand(competitorsCommand());
program.addCommand(explainCommand());
program.addCommand(replayCommand());
program.addCommand(reconcileCommand());
program.addCommand(backupCommand());
program.addCommand(restoreCommand());
program.addCommand(resumeCommand());
program.addCommand(keysCommand());
program.addCommand(feedCommand());
program.addCommand(checkCommand());
program.addCommand(sandboxPspCommand());

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof UserError ? `evertill: ${error.message}` : error);
  process.exit(1);
}

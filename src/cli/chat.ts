import { Argument, Command, Option } from 'commander';
import { ASSISTANT_NAMES, type AssistantName } from '../assistants/conversation.ts';
import { dataOption, shopOption } from './options.ts';
import type { ChatFlags } from './run-chat.ts';

export function chatCommand(): Command {
  return new Command('chat')
    .description("talk to one of a running shop's assistants, a message a line")
    .addArgument(new Argument('[assistant]').choices(ASSISTANT_NAMES).default('shopping'))
    .option('--conversation <id>', 'go on with an earlier conversation')
    .addOption(new Option('--url <url>', "the shop's API (default: that of `dev`, or publicUrl)"))
    .addOption(dataOption())
    .addOption(shopOption())
    .action(async (assistant: AssistantName, flags: ChatFlags) =>
      (await import('./run-chat.ts')).runChat(assistant, flags),
    );
}

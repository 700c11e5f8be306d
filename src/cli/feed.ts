import { Command, Option } from 'commander';
import { dataOption, shopOption } from './options.ts';
import type { FeedFlags } from './run-feed.ts';

export function feedCommand(): Command {
  const feed = new Command('feed').description('publish the catalog as a product feed');
  feed
    .command('export')
    .description("write what is on sale in ACP's, OpenAI's or Google Merchant Center's format")
    .addOption(
      new Option('--format <name>', "the feed's format").choices(['acp', 'openai', 'google']).default('acp'),
    )
    .option(
      '--out <file>',
      'a .jsonl, .csv, .tsv or .xml file, with .gz to compress it (default: standard output)',
    )
    .option('--feed-id <id>', "for ACP: the agent's id for the feed, to write metadata.json beside the file")
    .addOption(shopOption())
    .addOption(dataOption())
    .action(async (flags: FeedFlags) => (await import('./run-feed.ts')).runFeedExport(flags));
  return feed;
}

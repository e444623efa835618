import type { BundleSource } from '@rukpak/api';
import { Option, type Command } from 'commander';

export interface SourceOptions {
  image?: string;
  git?: string;
  url?: string;
  branch?: string;
  tag?: string;
  commit?: string;
  directory?: string;
  secret?: string;
}

export function addSourceOptions(command: Command): Command {
  const ofGit = (flags: string, description: string, ...rivals: string[]): Option =>
    new Option(flags, `with --git: ${description}`).conflicts(['image', 'url', ...rivals]);
  return command
    .addOption(new Option('--image <reference>', 'install from an image or OCI artifact').conflicts(['git', 'url']))
    .addOption(new Option('--git <repository>', 'install from a git repository').conflicts('url'))
    .option('--url <url>', 'install from a .tgz on a web server')
    .addOption(ofGit('--branch <name>', 'a branch, resolved once', 'tag', 'commit'))
    .addOption(ofGit('--tag <name>', 'a tag', 'commit'))
    .addOption(ofGit('--commit <hash>', 'a full commit hash'))
    .addOption(ofGit('--directory <path>', "the bundle's root in the repository"))
    .option('--secret <name>', "a Secret in the system namespace with the source's credentials");
}

export function sourceOf({ image, git, url, branch, tag, commit, directory, secret }: SourceOptions): BundleSource {
  const auth = secret === undefined ? undefined : { secret: { name: secret } };
  if (image) return { type: 'image', image: { ref: image, pullSecret: secret } };
  if (url) return { type: 'http', http: { url, auth } };
  if (!git) throw new Error('name a source with --image, --git or --url; for local files, use "rukpakctl run"');
  if (!branch && !tag && !commit) throw new Error('--git needs one of --branch, --tag and --commit');
  return { type: 'git', git: { repository: git, directory, ref: { branch, tag, commit }, auth } };
}

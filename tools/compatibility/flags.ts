import { outputOf } from '@rukpak/local-cluster';

import { appIn, RELEASED_PROVISIONERS } from './release.js';

/** Every command with each of its flags, such as `rukpakctl diff --adopt`, as the built apps' help lists them. */
export async function flagsOf(checkout: string): Promise<string[]> {
  const apps = ['rukpakctl', ...RELEASED_PROVISIONERS.map((name) => `${name}-provisioner`)];
  const walk = async (app: string, words: string[]): Promise<string[]> => {
    const help = await outputOf(process.execPath, [appIn(checkout, app), ...words, '--help']);
    const command = [app, ...words].join(' ');
    const options = help.match(/(?<=^ {2})-[^ ,]+(, -[^ ,]+)?/gm) ?? [];
    const lines = [command, ...options.flatMap((option) => option.split(', ')).map((flag) => `${command} ${flag}`)];
    const lists = help.match(/^(?!Usage|Arguments|Examples|.*Options)\S.*:\n(?: .*\n)+/gm) ?? [];
    const subcommands = /^Usage:.*\[command\]/.test(help)
      ? (lists.join('').match(/(?<=^ {2})[a-z][\w-]*/gm) ?? [])
      : [];
    for (const name of subcommands) if (name !== 'help') lines.push(...(await walk(app, [...words, name])));
    return lines;
  };
  return (await Promise.all(apps.map((app) => walk(app, [])))).flat();
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';

import { LOOPBACK, ensureTestTools, outputOf } from '@rukpak/local-cluster';
import ssh2, { type AuthContext, type ServerChannel } from 'ssh2';

import type { Servers } from './loopback-server.js';

export interface SshServer {
  /** Names no user. */
  origin: string;
  privateKey: string;
  knownHosts: string;
  /** A key that the server does not accept, and a host key that is not its own. */
  wrongKey: string;
  wrongKnownHosts: string;
}

/**
 * Serves the repositories below `root` over SSH, to the user `git` with one new key. It runs in this process because
 * sshd, started by root, needs a system account of its own, and tests add none.
 */
export async function startSshServer(servers: Servers, root: string): Promise<SshServer> {
  const directory = await mkdtemp(join(root, 'keys-'));
  const [host, client, wrong] = await Promise.all([
    keyPair(join(directory, 'host')),
    keyPair(join(directory, 'client')),
    keyPair(join(directory, 'wrong')),
  ]);
  const server = new ssh2.Server({ hostKeys: [host.secret] }, (connection) => {
    connection.on('error', () => undefined);
    connection.on('authentication', (attempt) =>
      isAccepted(attempt, client.public) ? attempt.accept() : attempt.reject(['publickey']),
    );
    connection.on('session', (accept) => {
      accept().on('exec', (open, refuse, { command }) => {
        const name = /^git-upload-pack '\/([\w-]+)'$/.exec(command)?.[1];
        return name ? uploadPack(open(), join(root, name)) : refuse();
      });
    });
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  servers.onStop(() => server.close());

  const { port } = server.address() as AddressInfo;
  return {
    origin: `ssh://${LOOPBACK}:${port}`,
    privateKey: client.secret,
    knownHosts: `[${LOOPBACK}]:${port} ${host.public}`,
    wrongKey: wrong.secret,
    wrongKnownHosts: `[${LOOPBACK}]:${port} ${wrong.public}`,
  };
}

async function keyPair(file: string): Promise<{ secret: string; public: string }> {
  await outputOf((await ensureTestTools())['ssh-keygen'], ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return { secret: await readFile(file, 'utf8'), public: await readFile(`${file}.pub`, 'utf8') };
}

function isAccepted(attempt: AuthContext, publicKey: string): boolean {
  const key = ssh2.utils.parseKey(publicKey);
  if (key instanceof Error) throw key;
  if (attempt.method !== 'publickey' || attempt.username !== 'git') return false;
  const { blob, signature } = attempt;
  // A client first asks, without a signature, whether the key would do.
  return key.getPublicSSH().equals(attempt.key.data) && (!blob || !signature || key.verify(blob, signature) === true);
}

function uploadPack(channel: ServerChannel, repository: string): void {
  const child = spawn('git', ['upload-pack', repository], { stdio: ['pipe', 'pipe', 'ignore'] });
  channel.pipe(child.stdin.on('error', () => undefined));
  child.stdout.pipe(channel, { end: false });
  child.on('close', (code) => {
    channel.exit(code ?? 1);
    channel.end();
  });
}

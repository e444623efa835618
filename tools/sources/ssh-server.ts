import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';

import { LOOPBACK, ensureTestTools, freePort, outputOf, runCommand, startDaemon } from '@rukpak/local-cluster';
import ssh2, { type AuthContext, type ServerChannel } from 'ssh2';

import type { Servers } from './loopback-server.js';

export interface SshServer {
  urlOf(repository: string): string;
  privateKey: string;
  knownHosts: string;
  /** A key that the server does not accept, and a host key that is not its own. */
  wrongKey: string;
  wrongKnownHosts: string;
}

interface SshKey {
  file: string;
  secret: string;
  public: string;
}

interface Listening {
  port: number;
  urlOf: SshServer['urlOf'];
}

/** Serves the repositories below `root` over SSH, to one new key and to this machine only. */
export async function startSshServer(servers: Servers, root: string): Promise<SshServer> {
  const directory = await mkdtemp(join(root, 'keys-'));
  const [host, client, wrong] = await Promise.all([
    keyPair(join(directory, 'host')),
    keyPair(join(directory, 'client')),
    keyPair(join(directory, 'wrong')),
  ]);
  const { port, urlOf } =
    (await startSshd(servers, root, host, client)) ?? (await startInProcess(servers, root, host, client));
  return {
    urlOf,
    privateKey: client.secret,
    knownHosts: `[${LOOPBACK}]:${port} ${host.public}`,
    wrongKey: wrong.secret,
    wrongKnownHosts: `[${LOOPBACK}]:${port} ${wrong.public}`,
  };
}

/** Undefined where sshd cannot run: started by root, it needs an account and a directory, and tests add neither. */
async function startSshd(servers: Servers, root: string, host: SshKey, client: SshKey): Promise<Listening | undefined> {
  const { sshd: command } = await ensureTestTools();
  const port = await freePort();
  const settings = [
    `ListenAddress ${LOOPBACK}:${port}`,
    `HostKey "${host.file}"`,
    `AuthorizedKeysFile "${client.file}.pub"`,
    `SetEnv "PATH=${process.env.PATH}"`,
    'AuthenticationMethods publickey',
    'DisableForwarding yes',
    'PidFile none',
    'StrictModes no',
  ];
  const config = `${host.file}.config`;
  await writeFile(config, `${settings.join('\n')}\n`);
  const { stderr } = await runCommand(command, ['-t', '-f', config]);
  if (/privilege separation/i.test(stderr)) {
    console.warn(`sshd cannot start, so an in-process server stands in: ${stderr.trim()}`);
    return undefined;
  }

  const args = ['-D', '-e', '-f', config];
  const daemon = await startDaemon({ name: 'sshd', command, args, env: {}, logFile: `${host.file}.log` });
  servers.onStop(() => daemon.stop());
  await daemon.ready(() => daemon.logs().includes('Server listening'));
  return { port, urlOf: (name) => `ssh://${userInfo().username}@${LOOPBACK}:${port}${join(root, name)}` };
}

async function startInProcess(servers: Servers, root: string, host: SshKey, client: SshKey): Promise<Listening> {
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
  return { port, urlOf: (name) => `ssh://${LOOPBACK}:${port}/${name}` };
}

async function keyPair(file: string): Promise<SshKey> {
  await outputOf((await ensureTestTools())['ssh-keygen'], ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return { file, secret: await readFile(file, 'utf8'), public: await readFile(`${file}.pub`, 'utf8') };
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

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { basename, dirname, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';

import { messageOf } from '../errors.js';
import { stringifyJson } from '../json.js';
import { fieldAt, recordsAt } from '../objects.js';
import type { Credentials } from './credentials.js';
import { contentOf, textOf, textsOf, type Entry } from './files.js';

const EXTENSION = 'client.authentication.k8s.io/exec';
const MAX_STDERR_LENGTH = 2000;
const LAST_WORDS_MS = 200;

/** Runs a user's credential plugin as kubectl does: it gets the terminal, and a description of the request. */
export async function runExecPlugin(user: Entry, cluster: Entry): Promise<Credentials> {
  const command = textOf(user, 'exec', 'command') ?? '';
  try {
    const mode = textOf(user, 'exec', 'interactiveMode');
    const interactive = mode !== 'Never' && isatty(0);
    if (mode === 'Always' && !interactive) throw new Error('its interactiveMode is Always, so run this in a terminal');
    const info = {
      kind: 'ExecCredential',
      apiVersion: textOf(user, 'exec', 'apiVersion'),
      spec: {
        interactive,
        ...(fieldAt(user.fields, 'exec', 'provideClusterInfo') === true && { cluster: describe(cluster) }),
      },
    };
    const variables = recordsAt(user.fields, 'exec', 'env').map(({ name, value }) => [name, String(value ?? '')]);
    const env = { ...process.env, ...Object.fromEntries(variables), KUBERNETES_EXEC_INFO: stringifyJson(info) };
    // A bare name is looked up on the PATH.
    const program = basename(command) === command ? command : resolve(dirname(user.file), command);
    return parseAnswer(await outputOf(program, textsOf(user, 'exec', 'args'), env, interactive));
  } catch (cause) {
    const isMissing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    const problem = isMissing
      ? `it was not found: ${textOf(user, 'exec', 'installHint') ?? `install it, or correct exec.command in ${user.file}`}`
      : messageOf(cause);
    throw new Error(`cannot get credentials from the exec plugin ${command}: ${problem.trim()}`, { cause });
  }
}

function describe(cluster: Entry): object {
  const ca = contentOf(cluster, 'certificate-authority');
  const copied = ['server', 'tls-server-name', 'insecure-skip-tls-verify', 'proxy-url', 'disable-compression'];
  return {
    ...Object.fromEntries(copied.map((field) => [field, cluster.fields[field] || undefined])),
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    config: recordsAt(cluster.fields, 'extensions').find(({ name }) => name === EXTENSION)?.extension ?? null,
  };
}

async function outputOf(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  interactive: boolean,
): Promise<string> {
  // Without a terminal its complaint is also kept for the error, which may be all that somebody gets to see.
  const child = spawn(program, args, {
    env,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', isatty(2) ? 'inherit' : 'pipe'],
  });
  let complaint = '';
  child.stderr?.setEncoding('utf8').on('data', (chunk: string) => {
    process.stderr.write(chunk);
    complaint = (complaint + chunk).slice(-MAX_STDERR_LENGTH);
  });
  // A browser or an agent that it starts may hold that stream open for good.
  (child.stderr as Socket | null)?.unref();
  const closed = new Promise((resolveClosed) => child.on('close', resolveClosed));
  const [[code, signal], output] = await Promise.all([once(child, 'exit'), child.stdout ? text(child.stdout) : '']);
  if (code === 0) return output;
  await Promise.race([closed, delay(LAST_WORDS_MS)]);
  throw new Error(complaint.trim() || `it ended with ${String(signal ?? `exit code ${String(code)}`)}`);
}

function parseAnswer(output: string): Credentials {
  let status: unknown;
  try {
    status = fieldAt(JSON.parse(output), 'status');
  } catch {
    // The parser's own message would quote the output, and with it the token.
    throw new Error('it did not print an ExecCredential as JSON');
  }
  const field = (name: string): string | undefined => String(fieldAt(status, name) ?? '') || undefined;
  const [token, cert, key] = ['token', 'clientCertificateData', 'clientKeyData'].map(field);
  if (!token && !(cert && key)) throw new Error('its status has neither a token nor a certificate and key');
  return {
    authorization: token && `Bearer ${token.trim()}`,
    ...(cert && key && { cert, key }),
    expiresAt: Date.parse(field('expirationTimestamp') ?? '') || undefined,
  };
}

import { spawn } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import type { RequestListener } from 'node:http';

import { outputOf } from '@rukpak/local-cluster';

import { writeFiles } from './files.js';

const GIT_ENV = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export interface Repository {
  directory: string;
  git(...args: string[]): Promise<string>;
  /** Writes the files, commits the whole directory and gives the hash. */
  commit(files: Record<string, string | Buffer>): Promise<string>;
}

export async function createRepository(directory: string): Promise<Repository> {
  await mkdir(directory, { recursive: true });
  const git = async (...args: string[]): Promise<string> => {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return (await outputOf('git', [...identity, ...args], { cwd: directory, env: GIT_ENV })).trim();
  };
  await git('init', '--initial-branch=main');
  return {
    directory,
    git,
    async commit(files) {
      await writeFiles(directory, files);
      await git('add', '--all');
      await git('commit', '--message=change');
      return git('rev-parse', 'HEAD');
    },
  };
}

/** `git http-backend` for the repositories below `root`. Protocol 0 hands out no commit that it has not advertised. */
export function gitBackend(root: string, protocol: 0 | 2 = 2): RequestListener {
  return (request, response) => {
    const [path, query = ''] = (request.url ?? '').split('?');
    const env = {
      ...GIT_ENV,
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: `version=${protocol}`,
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin.on('error', () => undefined));
    const chunks: Buffer[] = [];
    backend.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
    backend.on('close', () => {
      const output = Buffer.concat(chunks);
      const end = output.indexOf('\r\n\r\n');
      const lines = output.subarray(0, Math.max(end, 0)).toString().split('\r\n').filter(Boolean);
      const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
      response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
    });
  };
}

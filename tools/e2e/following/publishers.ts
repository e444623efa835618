import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';

import type { BundleSource } from '@rukpak/api';
import type { KubeObject } from '@rukpak/kube';
import type { ProvisionerName } from '@rukpak/local-cluster';

import { startCraneRegistry, type CraneRegistry } from '../../sources/crane-registry.js';
import { archiveOf, writeFiles } from '../../sources/files.js';
import { createRepository, gitBackend, type Repository } from '../../sources/git-server.js';
import { forwardTo, type LoopbackServer, type Servers } from '../../sources/loopback-server.js';
import { staticFiles } from '../../sources/static-server.js';
import { chart } from '../helm-fixtures.js';
import { manifestFiles } from '../object-fixtures.js';
import type { Environment, FileContents } from '../support/index.js';

/** A server of a test's own, which counts what it is asked and can be down. */
export interface Host extends LoopbackServer {
  isDown: boolean;
  /** Packs, layers, archives and whole indexes. */
  downloads: number;
}

export interface Publisher {
  format: ProvisionerName;
  host: Host;
  source: BundleSource;
  publish(version: string, objects: KubeObject[], files?: FileContents): Promise<void>;
}

export interface GitPublisher extends Publisher {
  repository: Repository;
}

export interface ChartPublisher extends Publisher {
  directory: string;
}

type GitRef = NonNullable<BundleSource['git']>['ref'];
type Wrap = (handler: RequestListener) => RequestListener;

/** Real repositories of each kind, on loopback. */
export class Publishers {
  #crane?: Promise<CraneRegistry>;

  constructor(
    private readonly env: Environment,
    private readonly servers: Servers,
  ) {}

  /** Each version is a commit on `main`, with a tag `v<version>`. */
  async git(ref: GitRef, wrap: Wrap = (handler) => handler): Promise<GitPublisher> {
    const root = await this.#directory();
    const repository = await createRepository(join(root, 'shop'));
    const backend = gitBackend(root, 0);
    const host = await this.#host(
      wrap((request, response) => {
        if (request.method === 'POST') host.downloads++;
        backend(request, response);
      }),
    );
    return {
      format: 'plain',
      host,
      repository,
      source: { type: 'git', git: { repository: `${host.origin}/shop`, ref } },
      async publish(version, objects, files) {
        await rm(join(repository.directory, 'manifests'), { recursive: true, force: true });
        await repository.commit({ ...manifestFiles(objects), ...files });
        await repository.git('tag', '--annotate', '--message=release', `v${version}`);
      },
    };
  }

  /** Each version is pushed under its number, and as `stable`. */
  async image(name: string, semver?: string): Promise<Publisher> {
    const [crane, host] = await this.#registry();
    return {
      format: 'plain',
      host,
      source: { type: 'image', image: { ref: `${host.host}/${name}${semver ? '' : ':stable'}`, semver } },
      async publish(version, objects) {
        await crane.crane('tag', await crane.push(`${name}:${version}`, manifestFiles(objects)), 'stable');
      },
    };
  }

  async http(): Promise<Publisher> {
    const directory = await this.#directory();
    const host: Host = await this.#host(staticFiles(directory, () => host.downloads++));
    return {
      format: 'plain',
      host,
      source: { type: 'http', http: { url: `${host.origin}/shop.tgz` } },
      async publish(_version, objects) {
        await writeFile(join(directory, 'next'), await archiveOf(manifestFiles(objects)));
        await rename(join(directory, 'next'), join(directory, 'shop.tgz'));
      },
    };
  }

  async helmRepository(version?: string): Promise<ChartPublisher> {
    const root = await this.#directory();
    const directory = join(root, 'charts');
    await mkdir(directory);
    const host: Host = await this.#host(staticFiles(root, () => host.downloads++));
    return {
      format: 'helm',
      host,
      directory,
      source: {
        type: 'helmRepository',
        helmRepository: { url: `${host.origin}/charts`, chart: 'hello-world', version },
      },
      publish: async (...release) => {
        await this.#package(directory, ...release);
        await this.env.helm('repo', 'index', directory);
      },
    };
  }

  async ociCharts(name: string, version?: string): Promise<Publisher> {
    const [crane, host] = await this.#registry();
    return {
      format: 'helm',
      host,
      source: {
        type: 'helmRepository',
        helmRepository: { url: `oci://${host.host}/${name}`, chart: 'hello-world', version },
      },
      publish: async (...release) => {
        const archive = await this.#package(await this.#directory(), ...release);
        await this.env.helm('push', '--plain-http', archive, `oci://${crane.host}/${name}`);
      },
    };
  }

  async #package(destination: string, ...[version, objects, files]: Parameters<Publisher['publish']>): Promise<string> {
    const directory = await writeFiles(
      await this.#directory(),
      chart({}, { ...manifestFiles(objects, 'templates'), ...files }, version),
    );
    await this.env.helm('package', directory, '--destination', destination);
    return join(destination, `hello-world-${version}.tgz`);
  }

  async #registry(): Promise<[CraneRegistry, Host]> {
    const crane = await (this.#crane ??= startCraneRegistry(this.servers, this.env.dir));
    const host = await this.#host((request, response) => {
      if (request.url?.includes('/blobs/')) host.downloads++;
      forwardTo(crane.port)(request, response);
    });
    return [crane, host];
  }

  async #host(handler: RequestListener): Promise<Host> {
    const state = { isDown: false, downloads: 0 };
    const server = await this.servers.listen((request, response) =>
      state.isDown ? response.writeHead(503).end() : handler(request, response),
    );
    return Object.assign(state, server);
  }

  #directory(): Promise<string> {
    return mkdtemp(join(this.env.dir, 'published-'));
  }
}

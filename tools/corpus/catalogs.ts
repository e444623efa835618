// npm run test:catalogs -- <directory with catalogs as *.tar.gz> [next-version.json]
// Only the graphs are read. No image that a catalog names is pulled.
import { mkdtemp, readFile, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

import { channelOf, findPath, graphOf, packageOf, readCatalogDirectory, walkProblems } from '@rukpak/catalog/internal';
import type { Catalog } from '@rukpak/catalog/internal';
import { DEFAULT_LIMITS } from '@rukpak/core';
import { outputOf } from '@rukpak/local-cluster';

/** A row is the installed bundle or null, and then the next bundle under each OLM. */
interface Vectors {
  channels: { catalog: string; package: string; channel: string; rows: [string | null, ...string[]][] }[];
}

async function open(archive: string): Promise<Catalog> {
  const scratch = await mkdtemp(join(tmpdir(), 'rukpak-catalog-'));
  try {
    await outputOf('tar', ['-xzf', archive, '-C', scratch]);
    return await readCatalogDirectory(scratch, DEFAULT_LIMITS);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function check(catalog: Catalog, vectors: Vectors['channels']): { summary: string; problems: string[] } {
  const packages = [...catalog.packages.keys()].map((name) => packageOf(catalog, name));
  const graphs = packages.flatMap((owner) => [...owner.channels.values()].map((channel) => graphOf(owner, channel)));
  const walks = graphs.flatMap((graph) => graph.nodes.map((start) => walkProblems(graph, start)));
  const steps = vectors.flatMap(({ package: name, channel, rows }) => {
    const owner = packageOf(catalog, name);
    return rows.map(([from, ...theirs]) => {
      const path = findPath(graphOf(owner, channelOf(owner, channel)), owner.bundles.get(from ?? ''), () => true);
      const ours = path.steps[0]?.entry.name ?? '';
      return theirs.includes(ours)
        ? []
        : [`${channel}: from ${from} we go to "${ours}", and the OLMs to ${JSON.stringify(theirs)}`];
    });
  });
  const bundles = packages.reduce((sum, owner) => sum + owner.bundles.size, 0);
  const counts = `${packages.length} packages, ${graphs.length} channels, ${bundles} bundles`;
  return {
    summary: `${counts}; ${walks.length} walks, ${steps.length} steps beside the OLMs'`,
    problems: [...catalog.problems, ...walks.flat(), ...steps.flat()],
  };
}

const [directory = '.', vectorFile] = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path));
const { channels = [] } = vectorFile ? (JSON.parse(await readFile(vectorFile, 'utf8')) as Vectors) : {};
const archives = (await readdir(directory)).filter((name) => name.endsWith('.tar.gz'));
if (archives.length === 0) throw new Error(`${directory} holds no *.tar.gz`);
for (const archive of archives) {
  const vectors = channels.filter(({ catalog }) => `${catalog}.tar.gz` === archive);
  const { summary, problems } = check(await open(join(directory, archive)), vectors);
  console.log([`${archive}: ${summary}`, ...problems].join('\n  '));
  if (problems.length > 0) process.exitCode = 1;
}

import { HELM_PROVISIONER } from '@rukpak/api';
import { InvalidInput, limitMessage, refuseMissing, warningsOf } from '@rukpak/core';
import type { Files, FormatContext, RenderInput, Rendering } from '@rukpak/core';
import { distinctManifests } from '@rukpak/core/internal';
import { ManifestError, parseManifestFiles, summarize } from '@rukpak/kube';

import { isChart, surveyDirectory } from './bare-directory.js';
import { buildKustomizations, type Found } from './build/build.js';
import type { KustomizeConfig } from './config.js';
import { describeDirectory, directoryOf, isInside, kustomizationDirectories, kustomizationsIn } from './layout.js';
import { isManifestFile } from './manifest-files.js';

export async function render(input: RenderInput<KustomizeConfig>, context: FormatContext): Promise<Rendering> {
  const { manifests, warnings } = await read(input.content, input.config.path, context).catch((error: unknown) => {
    if (error instanceof ManifestError) throw new InvalidInput(error.message);
    const isTimeout = error === context.signal.reason && error instanceof Error && error.name === 'TimeoutError';
    throw isTimeout ? new InvalidInput(`the build was stopped: ${limitMessage(context.limits, 'timeoutMs')}`) : error;
  });
  return {
    namespace: input.installNamespace ?? input.systemNamespace,
    objects: manifests.map(({ object }) => object),
    origins: new Map(manifests.map(({ object, origin }) => [object, origin])),
    warnings,
  };
}

async function read(files: Files, directory: string, context: FormatContext): Promise<Found> {
  const [kustomization] = kustomizationsIn(files, directory);
  if (!kustomization) return readBareDirectory(files, directory, context);
  return buildKustomizations(files, directory, kustomization, context);
}

async function readBareDirectory(files: Files, directory: string, context: FormatContext): Promise<Found> {
  const where = describeDirectory(directory);
  if (isChart(files, directory)) {
    const move = directory && ', and name the directory in git.directory instead of spec.config.path';
    throw new InvalidInput(
      `${where} is a Helm chart: set both provisionerClassName fields to ${HELM_PROVISIONER}${move}`,
    );
  }
  const { manifests: sources, kustomizations, charts, others, missing } = surveyDirectory(files, directory);
  refuseMissing(missing);
  const parsed = await parseManifestFiles(sources, context.signal);
  // An empty rendering would prune all that is installed, and here a mistyped path is the likelier cause.
  if (parsed.length + kustomizations.length === 0) throw new InvalidInput(explainEmptiness(files, directory));

  const origin = `the kustomizations below ${where}`;
  const built =
    kustomizations.length > 0 ? await buildKustomizations(files, kustomizations, origin, context) : undefined;
  const skipped = (paths: string[], why: string): string[] =>
    paths.length > 0 ? [`${why}: ${summarize(paths, ', ')}`] : [];
  return {
    manifests: distinctManifests([...parsed, ...(built?.manifests ?? [])]),
    warnings: [
      ...skipped(others, 'files that hold no Kubernetes object are skipped'),
      ...skipped(charts, `Helm charts, which need ${HELM_PROVISIONER}, are skipped`),
      ...warningsOf(parsed),
      ...(built?.warnings ?? []),
    ],
  };
}

function explainEmptiness(files: Files, directory: string): string {
  const subject = directory === '' ? "the bundle's root" : `spec.config.path ${JSON.stringify(directory)}`;
  if (files.has(directory))
    return `${subject} is a file: name its directory, ${describeDirectory(directoryOf(directory))}`;

  const paths = [...files.keys()];
  const problem = paths.some((path) => isInside(directory, path))
    ? 'holds no kustomization and no Kubernetes object'
    : 'is not a directory of the bundle, or has no YAML in it';
  const withManifests = paths.filter((path) => isManifestFile(path, files.get(path) as Buffer)).map(directoryOf);
  const all = [...new Set([...kustomizationDirectories(files), ...withManifests.sort()])];
  // In a large repository, the neighbours of a mistyped name help most.
  const nearby = all.filter((other) => isInside(directoryOf(directory), other));
  const choices = (nearby.length > 0 ? nearby : all)
    .filter((other) => other !== directory)
    .map((other) => other || '.');
  return `${subject} ${problem}: set spec.config.path to the directory to build${choices.length > 0 ? `, such as ${summarize(choices, ', ')}` : ''}`;
}

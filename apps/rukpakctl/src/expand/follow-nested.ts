import { BUNDLE_DEPLOYMENT, type BundleDeployment } from '@rukpak/api';
import { isKind, messageOf, type KubeObject } from '@rukpak/kube';
import { Option } from 'commander';
import pLimit from 'p-limit';

import { DeclaredObjects } from './declared-objects.js';

const MAX_DEPTH = 10;
const MAX_DEPLOYMENTS = 1000;
const AT_ONCE = 4;

/** What a bundle gives. */
export interface Declares {
  objects: readonly KubeObject[];
  /** For objects that name none. */
  namespace: string;
  /** The deployments to follow. Default: those among the objects. */
  deployments?: readonly BundleDeployment[];
}

/** A deployment that is sound for all we know, but whose objects cannot be had here. */
export class NotFollowed extends Error {}

type Outcome<Result> =
  { state: 'followed'; result: Result } | { state: 'notFollowed'; reason: string } | { state: 'failed'; error: string };

export type Nested<Result> = { name: string; parent: string } & Outcome<Result>;

export type Visit<Result> = (deployment: BundleDeployment, declared: DeclaredObjects) => Promise<Result>;

export function expandOption(): Option {
  return new Option('--expand', 'also fetch and build the BundleDeployments among the objects, and theirs in turn');
}

/** Visits the deployments that `root` declares, level by level. One that fails does not stop the others. */
export async function followNested<Result extends Declares>(
  name: string,
  root: Declares,
  visit: Visit<Result>,
): Promise<Nested<Result>[]> {
  const declared = new DeclaredObjects();
  for (let round = 1; ; round++) {
    const nested = await walk(name, root, declared, visit);
    // A deployment may name a ConfigMap or a kind that a sibling brings. In a cluster it would simply wait for that.
    if (!declared.cameTooLate() || round === MAX_DEPTH) return nested;
  }
}

async function walk<Result extends Declares>(
  rootName: string,
  root: Declares,
  declared: DeclaredObjects,
  visit: Visit<Result>,
): Promise<Nested<Result>[]> {
  const all: Nested<Result>[] = [];
  const firstParents = new Map<string, string>();
  const limit = pLimit(AT_ONCE);

  async function follow(deployment: BundleDeployment, parent: string, depth: number): Promise<Outcome<Result>> {
    const { name } = deployment.metadata;
    const earlier = firstParents.get(name);
    if (earlier !== undefined)
      return { state: 'notFollowed', reason: `both "${earlier}" and "${parent}" declare it: remove it from one` };
    firstParents.set(name, parent);
    if (depth > MAX_DEPTH)
      return { state: 'failed', error: `it is nested more than ${MAX_DEPTH} deep: flatten the tree` };
    if (firstParents.size > MAX_DEPLOYMENTS)
      return { state: 'failed', error: `the tree has more than ${MAX_DEPLOYMENTS} deployments: expand a part of it` };
    try {
      return { state: 'followed', result: await limit(() => visit(deployment, declared)) };
    } catch (error) {
      if (error instanceof NotFollowed) return { state: 'notFollowed', reason: error.message };
      return { state: 'failed', error: messageOf(error) };
    }
  }

  let level: { name: string; result: Declares }[] = [{ name: rootName, result: root }];
  for (let depth = 1; level.length > 0; depth++) {
    for (const { result } of level) declared.add(result.objects, result.namespace);
    const visits = level.flatMap(({ name: parent, result }) =>
      (result.deployments ?? deploymentsAmong(result.objects))
        // A repository of deployments often holds the one that installs it, whose objects are the ones at hand.
        .filter(({ metadata }) => metadata.name !== parent)
        .map(async (deployment): Promise<Nested<Result>> => {
          const { name } = deployment.metadata;
          if (name === rootName && depth > 1)
            return {
              name,
              parent,
              state: 'notFollowed',
              reason: `"${parent}" declares it and is part of it: break the cycle`,
            };
          return { name, parent, ...(await follow(deployment, parent, depth)) };
        }),
    );
    const nested = await Promise.all(visits);
    all.push(...nested);
    level = nested.filter((each) => each.state === 'followed');
  }
  return all;
}

export function deploymentsAmong(objects: readonly KubeObject[]): BundleDeployment[] {
  return objects.filter((object) => isKind(object, BUNDLE_DEPLOYMENT)) as unknown as BundleDeployment[];
}

/** What there is to say about the nested deployments, each line with its deployment's name. */
export function remarksOn(nested: readonly Nested<{ warnings: string[] }>[]): { warnings: string[]; errors: string[] } {
  const subject = ({ name }: { name: string }): string => `BundleDeployment "${name}"`;
  return {
    warnings: nested.flatMap((each) => {
      if (each.state === 'followed') return each.result.warnings.map((warning) => `${subject(each)}: ${warning}`);
      return each.state === 'notFollowed' ? [`${subject(each)} is not followed: ${each.reason}`] : [];
    }),
    errors: nested.flatMap((each) => (each.state === 'failed' ? [`${subject(each)}: ${each.error}`] : [])),
  };
}

import { setImmediate as nextTurn } from 'node:timers/promises';

import { enforceLimit, type Files, type FormatContext } from '@rukpak/core';
import { ManifestError, toYaml } from '@rukpak/kube';

import { describeDirectory, isInside, kustomizationsIn } from '../layout.js';
import { isInline, readKustomization, readPluginConfigs, type Mapping } from './documents.js';
import { locate } from './locate.js';
import { BUILTIN_FIELDS, KUSTOMIZATION_FIELDS, pathSlots, type PathSlot, type Use } from './path-fields.js';
import { chartProblems, listingProblems, pluginProblem } from './refusals.js';

/** Text that could name something outside the bundle, if kustomize failed to read it as a patch and tried it as a path. */
const MAY_LEAVE = /^\/|^https?:|(^|\/)\.\.(\/|$)/i;
const MAX_PROBLEMS = 1000;

/** All that a build of some directories would do, found without running it. */
export interface Walk {
  /** The files that it reads, and what for. */
  reads: Map<string, Set<Use | 'kustomization'>>;
  /**
   * Every file that names others, written anew from what was checked. kustomize gets these, so that no text which its
   * parser reads differently from ours can hide a path.
   */
  checked: Map<string, string>;
  /** The files that a Secret is generated from. */
  secretFiles: Set<string>;
  /** Whether a kustomization reads a file outside its own directory, as Flux allows and `kustomize build` does not. */
  readsAcrossDirectories: boolean;
  /** How many kustomizations it builds. kustomize builds one again each time that it is named. */
  builds: number;
  /** Why it must not run. Each names a file and a field. */
  problems: string[];
}

/** Where a path is written down. */
interface Place {
  /** The file, and within it anything that leads to the field. */
  label: string;
  /** The directory that the path starts from. */
  directory: string;
  /** The directories that are being built, the outermost first. */
  trail: string[];
  /** Within a kustomization of generators or transformers: the directory that uses them, where their own paths start. */
  user?: string;
  isSecret?: boolean;
}

/** Follows every path from these directories, each of which has a kustomization. */
export async function walkKustomizations(files: Files, directories: string[], context: FormatContext): Promise<Walk> {
  const walker = new Walker(files, context);
  for (const directory of directories) walker.walk.builds += await walker.visitDirectory(directory, []);
  return walker.walk;
}

/** Each visit gives the number of kustomizations that it stands for. */
class Walker {
  readonly walk: Walk = {
    reads: new Map(),
    checked: new Map(),
    secretFiles: new Set(),
    readsAcrossDirectories: false,
    builds: 0,
    problems: [],
  };
  readonly #files: Files;
  readonly #context: FormatContext;
  readonly #visited = new Map<string, number>();
  #checkedBytes = 0;

  constructor(files: Files, context: FormatContext) {
    this.#files = files;
    this.#context = context;
  }

  visitDirectory(directory: string, trail: string[], user?: string): Promise<number> {
    const [file = '', second] = kustomizationsIn(this.#files, directory);
    return this.#once(file, 'kustomization', user, async (content) => {
      if (second) this.#refuse(`${file} and ${second} are both kustomizations of one directory: remove one`);
      const kustomization = readKustomization(file, content);
      const problems = user === undefined ? chartProblems(kustomization) : listingProblems(kustomization);
      for (const problem of problems) this.#refuse(`${file}: ${problem}`);

      const place: Place = { label: file, directory, trail: [...trail, directory], user };
      let builds = 1;
      for (const slot of pathSlots(kustomization, KUSTOMIZATION_FIELDS)) {
        builds += await this.#follow(slot, { ...place, isSecret: /^secretGenerator/i.test(slot.field) });
      }
      this.#keepChecked(file, toYaml(kustomization));
      return builds;
    });
  }

  async #follow(slot: PathSlot, place: Place): Promise<number> {
    const { use, field, value } = slot;
    const { label, directory, trail } = place;
    const user = use === 'plugin' ? directory : place.user;
    if (use === 'plugin' && isInline(value)) {
      slot.replace(await this.#checkPlugins(value, { label: `${label}: ${field}`, directory, trail }));
      return 0;
    }
    if (use === 'patchOrFile' && isInline(value)) {
      // No file that kustomize can reach has a name that ends in a line break.
      if (MAY_LEAVE.test(value) && !value.endsWith('\n')) slot.replace(`${value}\n`);
      return 0;
    }

    const target = locate(this.#files, directory, use === 'data' ? value.replace(/^[^=]*=(?=[^=]*$)/, '') : value);
    const refuse = (problem: string): number => this.#refuse(`${label}: ${field} ${problem}`);
    if (target.found === 'nothing') return refuse(target.problem);
    const { path } = target;
    if (target.found === 'directory') {
      if (use !== 'resource' && use !== 'component' && use !== 'plugin') return refuse('is a directory: name a file');
      if (!trail.includes(path)) return this.visitDirectory(path, trail, user);
      const loop = [...trail.slice(trail.indexOf(path)), path].map(describeDirectory).join(' -> ');
      return refuse(`closes a loop of kustomizations, ${loop}: remove one of these references`);
    }

    if (use === 'component') return refuse("is a file: name the component's directory");
    if (!isInside(directory, path)) this.walk.readsAcrossDirectories = true;
    if (place.isSecret) this.walk.secretFiles.add(path);
    if (user !== undefined && (use === 'plugin' || use === 'resource')) return this.#visitPluginFile(path, user, trail);
    this.#noteRead(path, use === 'patchOrFile' ? 'yaml' : use);
    return 0;
  }

  #visitPluginFile(file: string, user: string, trail: string[]): Promise<number> {
    return this.#once(file, 'plugin', user, async (content) => {
      this.#keepChecked(file, await this.#checkPlugins(content, { label: file, directory: user, trail }));
      return 0;
    });
  }

  /** Gives the configurations as they were checked. */
  async #checkPlugins(content: Buffer | string, place: Place): Promise<string> {
    const configs: Mapping[] = readPluginConfigs(place.label, content);
    for (const config of configs) {
      const problem = pluginProblem(config);
      if (problem) this.#refuse(`${place.label}: ${problem}`);
      const fields = problem ? undefined : BUILTIN_FIELDS.get(String(config.kind));
      const isSecret = config.kind === 'SecretGenerator';
      for (const slot of pathSlots(config, fields ?? {})) await this.#follow(slot, { ...place, isSecret });
    }
    return configs.map(toYaml).join('---\n');
  }

  /** A file is visited once however often it is named, so the walk stays short where the build would not. */
  async #once(
    file: string,
    use: 'kustomization' | 'plugin',
    user: string | undefined,
    visit: (content: Buffer) => Promise<number>,
  ): Promise<number> {
    const key = JSON.stringify([file, use, user]);
    const known = this.#visited.get(key);
    if (known !== undefined) return known;
    // Parsing holds the main thread, so other deployments get a turn between files.
    await nextTurn();
    this.#context.signal.throwIfAborted();
    this.#noteRead(file, use);
    const builds = await visit(this.#files.get(file) ?? Buffer.alloc(0)).catch((error: unknown) => {
      if (error instanceof ManifestError) return this.#refuse(error.message);
      throw error;
    });
    this.#visited.set(key, builds);
    return builds;
  }

  #noteRead(path: string, use: Use | 'kustomization'): void {
    const uses = (this.walk.reads.get(path) ?? new Set()).add(use);
    this.walk.reads.set(path, uses);
  }

  #keepChecked(file: string, text: string): void {
    this.#checkedBytes += text.length - (this.walk.checked.get(file)?.length ?? 0);
    enforceLimit(this.#context.limits, 'contentBytes', this.#checkedBytes);
    this.walk.checked.set(file, text);
  }

  #refuse(problem: string): 0 {
    if (this.walk.problems.length < MAX_PROBLEMS) this.walk.problems.push(problem);
    return 0;
  }
}

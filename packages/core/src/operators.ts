import type { Release, Requirement } from '@rukpak/api/internal';

// What the provisioner, the registry format and the catalog reader tell each other. None of them imports another.

/** What a bundle says of itself. */
export interface OperatorIdentity {
  package: string;
  name: string;
  version: string;
  /** Each as `group/version/Kind`. */
  provides: string[];
}

export interface RunningOperator extends Omit<OperatorIdentity, 'provides'> {
  /** What a catalog has named for it. */
  release?: Release;
  /** Or else the image that it came from, which serves if the catalog does not have it. */
  image?: Release;
}

/** Where an operator is to be installed, and what runs there. */
export interface Site {
  running?: RunningOperator;
  /** Read this digest of the catalog, whatever its tag means now. */
  catalogDigest?: string;
  config?: Record<string, unknown>;
  installNamespace?: string;
  kubernetesVersion: string;
}

/** What a catalog knows of where a bundle can run. */
export interface Placeable {
  package: string;
  installModes: string[];
  suggestedNamespace?: string;
}

/** What is really there to meet a requirement. */
export interface Surroundings {
  operators: readonly { deployment: string; package: string; version: string }[];
  /** Each as `group/version/Kind`. */
  apis: ReadonlySet<string>;
}

export interface RequirementChecks {
  /** A description of each requirement that is not met. */
  unmetBy(requirements: readonly Requirement[], surroundings: Surroundings): string[];
  /** A description of each that is met now, and would not be afterwards. */
  brokenBy(requirements: readonly Requirement[], now: Surroundings, afterwards: Surroundings): string[];
}

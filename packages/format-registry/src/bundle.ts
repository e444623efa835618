import { emptyFileWarnings, readManifestDirectory, warningsOf, type Files, type FormatContext } from '@rukpak/core';
import { CRD, type Manifest } from '@rukpak/kube';

import { readPackageName, withProperties } from './bundle-metadata.js';
import { csvSchema, operatorOf, type Operator } from './csv.js';
import { refusal, schemaProblems } from './problems.js';
import { kindProblems, operatorProblems } from './validation.js';

const CSV_KIND = 'ClusterServiceVersion';

/** A valid registry+v1 bundle. Conversion never changes it. */
export interface RegistryBundle {
  packageName: string;
  operator: Operator;
  /** Where the ClusterServiceVersion is, for messages about the objects made from it. */
  origin: string;
  crds: Manifest[];
  others: Manifest[];
  warnings: string[];
}

/** Reads a bundle and checks all that does not depend on settings. */
export async function readBundle(files: Files, context: FormatContext): Promise<RegistryBundle> {
  const manifests = await readManifestDirectory(files, context);
  const csvs = manifests.filter(({ object }) => object.kind === CSV_KIND);
  const crds = manifests.filter(({ object }) => object.kind === CRD.kind);
  const others = manifests.filter(({ object }) => object.kind !== CSV_KIND && object.kind !== CRD.kind);

  const problems: string[] = [];
  const packageName = readPackageName(files, problems);
  const operator = readOperator(csvs, problems);
  if (operator) {
    operator.annotations = withProperties(operator.annotations, files, problems);
    problems.push(...operatorProblems(operator, crds));
  }
  problems.push(...kindProblems(others));

  const [csv] = csvs;
  if (!csv || !operator || problems.length > 0) throw refusal('invalid registry+v1 bundle', problems);
  const warnings = [...emptyFileWarnings(files), ...warningsOf(manifests)];
  return { packageName, operator, origin: csv.origin, crds, others, warnings };
}

function readOperator(csvs: Manifest[], problems: string[]): Operator | undefined {
  const [csv] = csvs;
  if (!csv || csvs.length > 1) {
    const found = csvs.map(({ origin }) => origin).join(' and ') || 'none';
    problems.push(`manifests/ must hold exactly one ${CSV_KIND}, found ${found}`);
    return undefined;
  }
  const { data, error } = csvSchema.safeParse(csv.object);
  problems.push(...schemaProblems(error, `${csv.origin}: ${CSV_KIND}`));
  return data && operatorOf(data);
}

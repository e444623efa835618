import { BUNDLE_DEPLOYMENT, MAX_DEPLOYMENT_NAME, PLAIN_PROVISIONER, REGISTRY_PROVISIONER } from '@rukpak/api';
import { SYSTEM_NAMESPACE, findCondition, type BundleDeployment } from '@rukpak/api';
import { ChunkStore, DEFAULT_LIMITS, packArchive } from '@rukpak/core';
import { messageOf, parseDuration } from '@rukpak/kube';
import { InvalidArgumentError, Option, type Command } from 'commander';

import { withCluster } from '../cluster-access.js';
import { detectProvisioner, unknownFormat } from '../detect-format.js';
import { awaitInstalled, showProgress } from '../follow-deployment.js';
import { readLocalBundle } from '../local-bundle.js';
import { applyDeployment, uploadContent, uploadTemplate } from '../upload.js';

const MIB = 1024 * 1024;

const EXAMPLES = `
Examples:
  rukpakctl run shop ./bundle          install or upgrade; the format is detected
  rukpakctl run web chart-1.0.0.tgz    the same, from an archive`;

interface RunOptions {
  bundleProvisionerClass?: string;
  bundleDeploymentProvisionerClass?: string;
  systemNamespace: string;
  timeout: number;
  maxUploadSize: number;
  wait: boolean;
}

export function registerRun(program: Command): void {
  program
    .command('run')
    .description('upload a local bundle, and wait until it is installed')
    .argument('<name>', 'the BundleDeployment to create or update', parseName)
    .argument('<bundle>', 'a directory or a .tgz')
    .option('--bundle-provisioner-class <id>', 'the provisioner that unpacks the bundle (default: by its format)')
    .option('--bundle-deployment-provisioner-class <id>', 'the provisioner that installs it (default: the same)')
    .option('--system-namespace <namespace>', "the provisioners' namespace", SYSTEM_NAMESPACE)
    .addOption(new Option('--timeout <duration>', 'how long to wait').argParser(parseTimeout).default(300_000, '5m'))
    .option('--no-wait', 'return once the bundle is uploaded')
    .option('--max-upload-size <MiB>', 'the largest archive to upload', parseSize, DEFAULT_LIMITS.storedBytes / MIB)
    // RukPak's scripts pass these. They led to its upload Service, which is not needed here.
    .addOption(new Option('--upload-service-name <name>').hideHelp())
    .addOption(new Option('--ca-secret-name <name>').hideHelp())
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(name: string, location: string, options: RunOptions, command: Command): Promise<void> {
  const files = await readLocalBundle(location);
  const bundleClass =
    options.bundleProvisionerClass ?? detectProvisioner(files) ?? options.bundleDeploymentProvisionerClass;
  if (!bundleClass) throw unknownFormat(location);
  const tgz = await packArchive(files);
  if (tgz.length > options.maxUploadSize * MIB) {
    throw new Error(
      `${location} compresses to more than ${options.maxUploadSize} MiB: remove what is not part of the bundle, or raise --max-upload-size and the provisioner's --max-stored-size`,
    );
  }

  await withCluster(command, async (client) => {
    const existing = await client.get<BundleDeployment>({ ...BUNDLE_DEPLOYMENT, name });
    const provisionerClassName = deploymentClass(bundleClass, options, existing);
    const spec = { provisionerClassName, template: uploadTemplate(name, bundleClass, files) };
    const applied = await applyDeployment(client, name, spec, existing);
    console.log(`bundledeployment.core.rukpak.io "${name}" applied`);

    const follow = { deadline: Date.now() + options.timeout, onProgress: showProgress };
    const store = new ChunkStore(client, options.systemNamespace);
    const { bundle, uploaded } = await uploadContent(client, store, applied, tgz, follow);
    console.log(
      uploaded ? `successfully uploaded bundle content for "${bundle}"` : `bundle "${bundle}" is already up-to-date`,
    );
    if (!options.wait) return;

    const health = findCondition(await awaitInstalled(client, name, follow), 'Healthy');
    console.log(`bundledeployment.core.rukpak.io "${name}" installed`);
    if (health?.status === 'False') showProgress(`not healthy yet: ${health.message}`);
  });
}

function deploymentClass(bundleClass: string, options: RunOptions, existing: BundleDeployment | undefined): string {
  if (options.bundleDeploymentProvisionerClass) return options.bundleDeploymentProvisionerClass;
  if (bundleClass !== REGISTRY_PROVISIONER) return bundleClass;
  // Two classes can install a registry+v1 bundle, and a deployment's own cannot change.
  const current = existing?.spec.provisionerClassName;
  if (current === PLAIN_PROVISIONER || current === REGISTRY_PROVISIONER) return current;
  // With only the bundle's class given, RukPak chose plain.
  return options.bundleProvisionerClass ? PLAIN_PROVISIONER : REGISTRY_PROVISIONER;
}

function parseName(name: string): string {
  if (name.length <= MAX_DEPLOYMENT_NAME && /^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/.test(name)) return name;
  throw new InvalidArgumentError(`Use up to ${MAX_DEPLOYMENT_NAME} lower-case letters, digits, "-" and ".".`);
}

function parseTimeout(text: string): number {
  try {
    return parseDuration(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

function parseSize(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number of MiB.');
}

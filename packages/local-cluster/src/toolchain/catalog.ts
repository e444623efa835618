const DEFAULT_KUBERNETES = '1.34.3';
const OLDEST_KUBERNETES_MINOR = 32;
const HELM = '4.2.0';
const KUSTOMIZE = '5.8.1';
const CRANE = '0.21.6';
const COSIGN = '3.0.4';
const ACTIONLINT = '1.7.12';
// conda-forge's newest etcd is older than the one that Kubernetes is released with.
const CONDA_ETCD = '3.4.16';
const RELEASED_ETCD = '3.6.4';

/** One file of a maker's release. */
export interface Download {
  url: string;
  /** A bare SHA-256, or `sha256sum` output that lists the file. */
  checksumUrl: string;
  /** The binary's path in the tar.gz. Without one, the file is the binary. */
  member?: string;
}

export interface ToolSet<Name extends string> {
  name: string;
  condaPackages: string[];
  /** `system` marks a tool whose makers publish no binary, so that it has to be on the PATH. */
  tools: Record<Name, Download | 'system'>;
}

export type ClusterTool = 'etcd' | 'kube-apiserver' | 'kube-controller-manager' | 'kubectl' | 'helm' | 'kustomize';
export type TestTool = 'crane' | 'actionlint' | 'ssh' | 'sshd' | 'ssh-keygen';
export type SigningTool = 'cosign' | 'gpg' | 'gpgv' | 'gpgconf';

const os = process.platform;
const arch = process.arch === 'x64' ? 'amd64' : process.arch;

function githubRelease(repository: string, tag: string, file: string, checksums: string, member: string): Download {
  const base = `https://github.com/${repository}/releases/download/${encodeURIComponent(tag)}`;
  return { url: `${base}/${file}`, checksumUrl: `${base}/${checksums}`, member };
}

export function kubernetesVersion(env: NodeJS.ProcessEnv = process.env): string {
  const wanted = env.RUKPAK_KUBERNETES_VERSION || DEFAULT_KUBERNETES;
  const [, version, minor] = /^v?(1\.(\d+)\.\d+)$/.exec(wanted) ?? [];
  if (version && Number(minor) >= OLDEST_KUBERNETES_MINOR) return version;
  throw new Error(
    `RUKPAK_KUBERNETES_VERSION is "${wanted}": give a full version of 1.${OLDEST_KUBERNETES_MINOR} or later, such as ${DEFAULT_KUBERNETES}`,
  );
}

/** Helm alone, for a render that needs no cluster. */
export function helmToolSet(): ToolSet<'helm'> {
  const url = `https://get.helm.sh/helm-v${HELM}-${os}-${arch}.tar.gz`;
  return {
    name: `helm-${HELM}`,
    condaPackages: [`kubernetes-helm=${HELM}`],
    tools: { helm: { url, checksumUrl: `${url}.sha256sum`, member: `${os}-${arch}/helm` } },
  };
}

/** kustomize alone, for the same purpose. */
export function kustomizeToolSet(): ToolSet<'kustomize'> {
  const [tag, file] = [`kustomize/v${KUSTOMIZE}`, `kustomize_v${KUSTOMIZE}_${os}_${arch}.tar.gz`];
  return {
    name: `kustomize-${KUSTOMIZE}`,
    condaPackages: [`kustomize=${KUSTOMIZE}`],
    tools: { kustomize: githubRelease('kubernetes-sigs/kustomize', tag, file, 'checksums.txt', 'kustomize') },
  };
}

export function clusterToolSet(kubernetes: string): ToolSet<ClusterTool> {
  const component = (name: string): Download => {
    const url = `https://dl.k8s.io/release/v${kubernetes}/bin/${os}/${arch}/${name}`;
    return { url, checksumUrl: `${url}.sha256` };
  };
  const etcd = `etcd-v${RELEASED_ETCD}-${os}-${arch}`;
  const helm = helmToolSet();
  const kustomize = kustomizeToolSet();
  return {
    name: `kubernetes-${kubernetes}`,
    condaPackages: [
      `kubernetes-server=${kubernetes}`,
      `kubernetes-client=${kubernetes}`,
      `etcd=${CONDA_ETCD}`,
      ...helm.condaPackages,
      ...kustomize.condaPackages,
    ],
    tools: {
      etcd: githubRelease('etcd-io/etcd', `v${RELEASED_ETCD}`, `${etcd}.tar.gz`, 'SHA256SUMS', `${etcd}/etcd`),
      'kube-apiserver': component('kube-apiserver'),
      'kube-controller-manager': component('kube-controller-manager'),
      kubectl: component('kubectl'),
      ...helm.tools,
      ...kustomize.tools,
    },
  };
}

export function testToolSet(): ToolSet<TestTool> {
  const crane = `go-containerregistry_${os === 'darwin' ? 'Darwin' : 'Linux'}_${arch === 'amd64' ? 'x86_64' : arch}.tar.gz`;
  const actionlint = `actionlint_${ACTIONLINT}`;
  return {
    name: 'test-tools',
    condaPackages: [`crane=${CRANE}`, `actionlint=${ACTIONLINT}`, 'openssh=10'],
    tools: {
      crane: githubRelease('google/go-containerregistry', `v${CRANE}`, crane, 'checksums.txt', 'crane'),
      actionlint: githubRelease(
        'rhysd/actionlint',
        `v${ACTIONLINT}`,
        `${actionlint}_${os}_${arch}.tar.gz`,
        `${actionlint}_checksums.txt`,
        'actionlint',
      ),
      ssh: 'system',
      sshd: 'system',
      'ssh-keygen': 'system',
    },
  };
}

/** Apart from the other test tools, because few tests need them and cosign is large. */
export function signingToolSet(): ToolSet<SigningTool> {
  const base = `https://github.com/sigstore/cosign/releases/download/v${COSIGN}`;
  return {
    name: 'signing-tools',
    condaPackages: [`cosign=${COSIGN}`, 'gnupg=2'],
    tools: {
      cosign: { url: `${base}/cosign-${os}-${arch}`, checksumUrl: `${base}/cosign_checksums.txt` },
      gpg: 'system',
      gpgv: 'system',
      gpgconf: 'system',
    },
  };
}

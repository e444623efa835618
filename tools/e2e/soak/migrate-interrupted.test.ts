import { join } from 'node:path';

import { SYSTEM_NAMESPACE } from '@rukpak/api';
import { refOf } from '@rukpak/kube';
import { expect, test } from 'vitest';

import { archiveOf, writeFiles } from '../../sources/files.js';
import { contentOf, identities, managersOf, settled } from '../migration/observations.js';
import { OldRukPak, rukpakName, type OldDeployment } from '../migration/old-rukpak.js';
import { OLD_SERVERS, OLD_WEBHOOKS } from '../migration/old-system.js';
import { configMap, workload } from '../object-fixtures.js';
import { bundleOf } from '../scenario.js';
import { useCluster, type Interceptor } from '../support/index.js';

const env = useCluster({ bare: true, provisioners: [] });

/** What differs between two attempts at one write. A ledger and a revision hold the time at which they were made. */
const VOLATILE = /"resourceVersion":"\d+"|(?<="name":"rukpak\.(ledger|revision)\..*)"data":\{.*?\}/g;

/** Lets the first write that no earlier run has made take effect, loses its reply, and refuses everything after it. */
function cutAtNextWrite(made: Set<string>): Interceptor {
  let isCut = false;
  return ({ isWrite, method, path, body }) => {
    if (isCut) return { status: 503 };
    const write = `${method} ${path} ${body.replace(VOLATILE, '')}`;
    if (!isWrite || made.has(write)) return undefined;
    made.add(write);
    isCut = true;
    return { drop: true };
  };
}

// About thirty runs of the command.
test(
  'a migration that is cut off after each of its writes ends as one that was not',
  { timeout: 600_000 },
  async () => {
    const rukpak = await OldRukPak.install(env);
    await rukpak.createAccounts();
    const app = workload(SYSTEM_NAMESPACE, 'shop');
    const upload = bundleOf('helm', 'shop', [configMap(SYSTEM_NAMESPACE, 'original')]);
    const old: OldDeployment = {
      name: 'shop',
      format: 'helm',
      oldName: true,
      source: { type: 'upload', upload: {} },
      objects: [app],
    };
    await rukpak.deploy(old);
    await rukpak.finish();
    const before = await identities(env, [app]);
    // The proxy forwards no port.
    const uploads = await writeFiles(join(env.dir, 'uploads'), { [`${rukpakName(old)}.tgz`]: await archiveOf(upload) });

    const proxy = await env.faultProxy('helm');
    const made = new Set<string>();
    for (;;) {
      const earlier = made.size;
      proxy.intercept(cutAtNextWrite(made));
      // Once RukPak is stopped, the upload has to come from what was saved.
      const copies = [...made].some((write) => write.startsWith('DELETE')) ? [] : ['--uploads-from', uploads];
      const { code, stderr } = await env.rukpakctl(['migrate', '--kubeconfig', proxy.kubeconfig, ...copies]);
      if (code === 0) break;
      expect(stderr).toContain('run "rukpakctl migrate" again');
      expect(made.size, stderr).toBe(earlier + 1);
      expect(made.size, 'a write differs in every run').toBeLessThan(100);
    }
    expect(made.size).toBeGreaterThan(20);

    for (const object of [...OLD_SERVERS, ...OLD_WEBHOOKS]) expect(await env.get(refOf(object))).toBeUndefined();
    expect((await env.get(refOf(app)))?.metadata.ownerReferences).toBeUndefined();
    expect(await managersOf(env, app)).toEqual(['rukpak/Apply']);
    await env.start('helm');
    await settled(env, old);
    expect(await contentOf(env, old)).toContain('original');
    expect(await identities(env, [app])).toEqual(before);
    expect(await rukpak.records('shop')).toHaveLength(1);
  },
);

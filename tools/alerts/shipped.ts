import { readFileSync } from 'node:fs';

import { parseYaml, recordsAt, fieldAt } from '@rukpak/kube';
import { shippedPath } from '@rukpak/local-cluster';

const read = (name: string): string => readFileSync(shippedPath('deploy', 'components', 'alerts', name), 'utf8');

/** The PrometheusRule's spec, which is a rule file. */
export const ruleFile: unknown = fieldAt(parseYaml('rules.yaml', read('rules.yaml'))[0], 'spec');

export const alerts: Record<string, unknown>[] = recordsAt(ruleFile, 'groups').flatMap((group) =>
  recordsAt(group, 'rules'),
);

export const dashboardQueries: string[] = recordsAt(JSON.parse(read('dashboard.json')), 'panels').flatMap((panel) =>
  recordsAt(panel, 'targets').map(({ expr }) => String(expr).replaceAll('$__rate_interval', '5m')),
);

import type { DevCluster } from './dev-cluster.js';

export interface Settings {
  /** Multiplies every count and every pause. Only 1 measures the targets. */
  scale: number;
  rounds: number;
  /** Deployments created and deleted in each round of the growth check. */
  churn: number;
  corpus?: string;
}

export interface Finding {
  measured: string;
  verdict: 'ok' | 'MISS' | 'not run';
}

/** One line of the table. */
export interface Row {
  name: string;
  target: string;
  /** Rows with the same value share one cluster. Only `fleet` has an audit log. */
  cluster: 'throughput' | 'charts' | 'fleet' | 'following';
  measure(cluster: DevCluster, settings: Settings): Promise<Finding>;
}

export function finding(met: boolean, measured: string): Finding {
  return { measured, verdict: met ? 'ok' : 'MISS' };
}

export function scaled(amount: number, { scale }: Settings): number {
  return Math.ceil(amount * scale);
}

import { KubeClient } from '@rukpak/kube';

type Request = Parameters<KubeClient['request']>[0];

/** Turns every write into a dry run, so that the engine's own steps can be tried. */
export class Rehearsal extends KubeClient {
  constructor({ transport, discovery, impersonating }: KubeClient) {
    super(transport, discovery, impersonating);
  }

  override request(request: Request): Promise<unknown> {
    if (request.method === 'GET') return super.request(request);
    // A deletion takes its options from the body, and would ignore the query.
    if (request.method === 'DELETE') return Promise.resolve(undefined);
    return super.request({ ...request, query: { ...request.query, dryRun: 'All' } });
  }
}

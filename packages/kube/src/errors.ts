/** The API server's refusal of a request. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly reason: string,
    message: string,
    /** The object that the refusal is about, where the server names one. */
    readonly objectName?: string,
  ) {
    super(message);
  }
}

/** No answer came, so a write may or may not have been made. */
export class UnreachableError extends Error {}

/** A kind that the cluster is known not to serve at this version. Failed discovery is never this error. */
export class NoSuchKindError extends Error {
  constructor(
    { apiVersion, kind }: { apiVersion: string; kind: string },
    /** The apiVersions under which the kind is served, if any. */
    readonly servedAs: string[],
  ) {
    const served = servedAs.length > 0 ? ` (the cluster serves ${servedAs.join(', ')})` : '';
    super(`no matches for kind "${kind}" in version "${apiVersion}"${served}`);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function messageOf(error: unknown): string {
  // A failed connection to a name with several addresses has only its members' messages.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** For `.catch()`: turns a 404 into undefined. */
export function ignoreNotFound(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

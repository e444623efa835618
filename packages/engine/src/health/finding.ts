/** What other objects tell about one that does not look healthy. */
export interface Finding {
  /** It only waits to be used. */
  isIdle?: boolean;
  cause?: string;
}

/** A finding, and when to renew it. Pods are not watched, because a cluster has so many. */
export interface Investigation extends Finding {
  /** The state of the object that it is about. */
  of: string;
  since: number;
  nextAt: number;
}

import { createSecureContext, type SecureContext } from 'node:tls';

import { systemAuthorities } from './authorities.js';

const MAX_SHARED_CONTEXTS = 4;

/** Whom to trust, and the certificate to present. All are PEM. */
export interface Trust {
  /** The only authorities to trust. The default is the system's. */
  ca?: string;
  /** Authorities to trust besides the system's. */
  extraCa?: string;
  cert?: string;
  key?: string;
}

// Parsing the system's authorities takes longer than most fetches do, so the latest results are kept.
const shared = new Map<string, { system: string; context: SecureContext }>();

export function secureContextFor({ ca, extraCa = '', cert, key }: Trust): SecureContext {
  if (ca) return anchoredAt(ca, cert, key);
  const system = systemAuthorities();
  if (cert) return anchoredAt(`${system}\n${extraCa}`, cert, key);

  const kept = shared.get(extraCa);
  const context = kept?.system === system ? kept.context : anchoredAt(`${system}\n${extraCa}`);
  shared.delete(extraCa);
  shared.set(extraCa, { system, context });
  for (const oldest of [...shared.keys()].slice(0, -MAX_SHARED_CONTEXTS)) shared.delete(oldest);
  return context;
}

function anchoredAt(ca: string, cert?: string, key?: string): SecureContext {
  // To Go, every certificate that it is given is an anchor. OpenSSL would go on to look for a self-signed root.
  return createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
}

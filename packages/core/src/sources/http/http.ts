import type { BundleSource } from '@rukpak/api';

import { withoutLogin, withSpecLogin } from '../credentials.js';
import { gatherFiles } from '../gather.js';
import { ask, type Source, type SourceContext } from '../source.js';
import { WebFile, parseWebUrl } from '../web-file.js';

type HttpSource = NonNullable<BundleSource['http']>;

export const httpSource: Source<HttpSource> = {
  async lookUp(source, context) {
    const { value } = await ask(context, (await fileOf(source, context)).digestQuestion());
    return { revision: value };
  },

  resolve: async (spec) => ({ ...spec, url: withoutLogin(spec.url) }),

  async fetch(source, context) {
    const expected = source.digest ? { digest: source.digest, source: 'http.digest' } : undefined;
    const files = await (await fileOf(source, context)).archive(expected);
    return { state: 'fetched', files: await gatherFiles(files, context) };
  },
};

export function fileOf({ url, auth }: HttpSource, context: SourceContext): Promise<WebFile> {
  return WebFile.at(parseWebUrl(withSpecLogin(url, context.bundle.spec.source.http?.url), 'http.url'), auth, context);
}

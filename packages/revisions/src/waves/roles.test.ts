import { expect, test } from 'vitest';

import { syncEventsOf } from './roles.js';
import { unhonouredWarnings } from './unhonoured.js';

const annotated = (annotations) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a', annotations } });

test.each([
  [undefined, undefined, false, undefined],
  ['PreSync, PostDelete', undefined, false, ['PreSync', 'post-delete']],
  ['Skip', undefined, false, []],
  ['presync', undefined, false, []],
  [undefined, 'pre-install,pre-upgrade', false, ['PreSync']],
  [undefined, 'test', false, []],
  [undefined, 'pre-install', true, undefined],
  ['Sync', 'pre-install', true, ['Sync']],
])("Argo CD's %s and Helm's %s, in a chart: %s", (argo, helm, isChartHook, events) => {
  expect(syncEventsOf(annotated({ 'argocd.argoproj.io/hook': argo, 'helm.sh/hook': helm }), isChartHook)).toEqual(
    events,
  );
});

test.each([
  ['argocd.argoproj.io/sync-options', 'Prune=false,ServerSideApply=true', undefined],
  ['argocd.argoproj.io/sync-options', 'Delete=false, Replace=true', 'Replace=true is not honoured: to replace'],
  ['argocd.argoproj.io/sync-options', 'Prune=confirm', 'the object is kept'],
  ['argocd.argoproj.io/compare-options', 'IgnoreExtraneous', 'IgnoreExtraneous is not honoured'],
  ['argocd.argoproj.io/sync-wave', 'first', 'write a whole number'],
  ['argocd.argoproj.io/hook', 'presync', 'write one of PreSync'],
  ['argocd.argoproj.io/hook-delete-policy', 'OnSuccess', 'write one of BeforeHookCreation'],
  ['kustomize.toolkit.fluxcd.io/prune', 'disabled', undefined],
  ['kustomize.toolkit.fluxcd.io/ssa', 'IfNotPresent', 'spec.ignoreDifferences'],
])('%s: %s warns of %s', (name, value, warning) => {
  const expected = warning ? [expect.stringContaining(warning)] : [];
  expect(unhonouredWarnings([annotated({ [name]: value })])).toEqual(expected);
});

import { expect, test } from 'vitest';

import { withRulesToGrant } from './missing-rights.js';

const refusal = (verb, where = ' in the namespace "shop"') =>
  `User "ann" cannot ${verb} resource "deployments" in API group "apps"${where}`;

test.each([
  [`${refusal('get')}\n${refusal('patch')}`, 'a Role in the namespace shop', 'get, patch, create'],
  [refusal('list', ' at the cluster scope'), 'a ClusterRole', 'list'],
  [JSON.stringify(refusal('delete')), 'a Role in the namespace shop', 'delete'],
])('%s is answered with one rule', (message, role, verbs) => {
  const helped = `${message}\nTo allow it, bind ann to ${role} with the rule {apiGroups: ["apps"], resources: [deployments], verbs: [${verbs}]}`;
  expect([withRulesToGrant(message), withRulesToGrant(helped)]).toEqual([helped, helped]);
});

test.each([
  [`Deployment shop/web: deployments.apps "web" is forbidden: ${refusal('get')}`, 'get, create, delete'],
  [`Deployment shop/web: deployments.apps is forbidden: ${refusal('update')}`, 'get, create, delete, update'],
  [`get secret shop/web: deployments.apps "web" is forbidden: ${refusal('get')}`, 'get'],
  [`error calling lookup: deployments.apps "web" is forbidden: ${refusal('get')}`, 'get'],
])("only a bundle's object is given every verb at once: %s", (message, verbs) => {
  expect(withRulesToGrant(message, ['get', 'create', 'delete'])).toContain(`verbs: [${verbs}]}`);
});

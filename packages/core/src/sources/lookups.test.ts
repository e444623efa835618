import { expect, test } from 'vitest';

import { Lookups } from './lookups.js';

/** A repository that answers when it is told to. */
function repository() {
  const asked = [];
  const question = (fields) => ({
    key: ['repository', 'password'],
    host: 'host',
    ask: (previous, topics) =>
      new Promise((resolve, reject) => asked.push({ previous, topics: [...topics], resolve, reject })),
    ...fields,
  });
  const request = async (index) => (await expect.poll(() => asked[index]).toBeDefined(), asked[index]);
  return { lookups: new Lookups(), asked, question, request };
}

test('those who ask during a request wait for one more, and share that', async () => {
  const { lookups, asked, question, request } = repository();
  const first = lookups.share(question(), performance.now());
  await request(0);
  const patient = lookups.share(question(), 0);
  const later = [1, 2, 3].map(() => lookups.share(question(), performance.now()));
  asked[0].resolve('old');
  (await request(1)).resolve('new');
  expect(await Promise.all([first, patient, ...later])).toEqual(['old', 'old', 'new', 'new', 'new']);
  expect(asked.map(({ previous }) => previous)).toEqual([undefined, 'old']);
});

test('other credentials get neither the answer nor its ETag', async () => {
  const { lookups, question, request } = repository();
  const first = lookups.share(question(), 0);
  (await request(0)).resolve('private');
  await first;
  const stranger = lookups.share(question({ key: ['repository', undefined] }), 0);
  expect((await request(1)).previous).toBeUndefined();
  (await request(1)).reject(new Error('401'));
  await expect(stranger).rejects.toThrow('401');
});

test('a new topic is asked for afresh, with the others', async () => {
  const { lookups, question, request } = repository();
  void lookups.share(question({ topic: 'a' }), 0);
  (await request(0)).resolve('a');
  void lookups.share(question({ topic: 'b' }), 0);
  expect(await request(1)).toMatchObject({ previous: undefined, topics: ['a', 'b'] });
});

test("a shared failure names each asker's own Secret", async () => {
  const { lookups, question, request } = repository();
  const askers = ['ns/a', 'ns/b'].map((secret) =>
    lookups.share(question({ secret }), 0).catch(({ message }) => message),
  );
  (await request(0)).reject(new Error('check Secret ns/a'));
  expect(await Promise.all(askers)).toEqual(['check Secret ns/a', 'check Secret ns/b']);
});

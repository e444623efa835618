version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule:
      interval: weekly
    groups:
      kubernetes:
        patterns: ['@kubernetes/*']
      nx:
        patterns: [nx, '@nx/*']
      development:
        dependency-type: development
        update-types: [minor, patch]
      runtime:
        dependency-type: production
        update-types: [minor, patch]
    # Their next majors need a newer Node than 20, or in TypeScript's case a newer typescript-eslint.
    ignore:
      - dependency-name: '@kubernetes/client-node'
        update-types: [version-update:semver-major]
      - dependency-name: '@types/node'
        update-types: [version-update:semver-major]
      - dependency-name: commander
        update-types: [version-update:semver-major]
      - dependency-name: fast-check
        update-types: [version-update:semver-major]
      - dependency-name: typescript
        update-types: [version-update:semver-major]
      - dependency-name: undici
        update-types: [version-update:semver-major]
      - dependency-name: vitest
        update-types: [version-update:semver-major]
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: monthly
    groups:
      actions:
        patterns: ['*']

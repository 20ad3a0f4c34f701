version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    # Imports point one way: cmd, schema, stages, engine, stage, artifact, the domain packages.
    depguard:
      rules:
        yaml-stays-in-schema:
          files: ["$all", "!**/schema/**"]
          deny: [{pkg: gopkg.in/yaml.v3}]
        below-schema:
          files: ["**/stages/*.go", "**/internal/**"]
          deny: [{pkg: covpipe/schema}, {pkg: covpipe/stages}, {pkg: covpipe/internal/engine}]
        below-stage:
          files: ["**/internal/**", "!**/internal/engine/**"]
          deny: [{pkg: covpipe/internal/stage}]
        domain:
          files: ["**/internal/**", "!**/internal/engine/**", "!**/internal/stage/**"]
          deny: [{pkg: covpipe/internal/artifact}]
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

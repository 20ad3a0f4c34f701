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
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    # Data goes through cc, suite, run, cover, mutant, inputs, goal and report, and each of these groups
    # imports only those before it. Above them stand stage, pipeline, stages, schema, cli and cmd, in that order.
    depguard:
      rules:
        yaml-stays-in-schema:
          files: ["$all", "!**/schema/**"]
          deny:
            - pkg: gopkg.in/yaml.v3
            - pkg: go.yaml.in/yaml
        below-schema:
          files: ["**/stages/*.go", "**/internal/**"]
          deny:
            - pkg: covpipe/schema
            - pkg: covpipe/stages
            - pkg: covpipe/internal/pipeline/engine
        # Other modules compile their stages against this package alone.
        stage-stays-light:
          files: ["**/stage/*.go"]
          list-mode: strict
          allow: [$gostd, covpipe/internal/pathname, github.com/dustin/go-humanize]
        below-cli:
          files: ["$all", "!**/cmd/**", "!**/examples/**"]
          deny:
            - pkg: covpipe/cli
        domain:
          files: ["**/internal/**", "!**/internal/pipeline/**"]
          deny:
            - pkg: covpipe/internal/pipeline
            - pkg: covpipe/stage
        helpers:
          files: ["**/internal/**", "!**/internal/cc/**", "!**/internal/suite/**", "!**/internal/run/**", "!**/internal/cover/**", "!**/internal/mutant/**", "!**/internal/inputs/**", "!**/internal/goal/**", "!**/internal/report/**", "!**/internal/pipeline/**"]
          deny:
            - pkg: covpipe/internal/cc
            - pkg: covpipe/internal/suite
            - pkg: covpipe/internal/run
            - pkg: covpipe/internal/cover
            - pkg: covpipe/internal/mutant
            - pkg: covpipe/internal/inputs
            - pkg: covpipe/internal/goal
            - pkg: covpipe/internal/report
        cc:
          files: ["**/internal/cc/**"]
          deny:
            - pkg: covpipe/internal/suite
            - pkg: covpipe/internal/run
            - pkg: covpipe/internal/cover
            - pkg: covpipe/internal/mutant
            - pkg: covpipe/internal/inputs
            - pkg: covpipe/internal/goal
            - pkg: covpipe/internal/report
        suite:
          files: ["**/internal/suite/**"]
          deny:
            - pkg: covpipe/internal/run
            - pkg: covpipe/internal/cover
            - pkg: covpipe/internal/mutant
            - pkg: covpipe/internal/inputs
            - pkg: covpipe/internal/goal
            - pkg: covpipe/internal/report
        run:
          files: ["**/internal/run/**"]
          deny:
            - pkg: covpipe/internal/cover
            - pkg: covpipe/internal/mutant
            - pkg: covpipe/internal/inputs
            - pkg: covpipe/internal/goal
            - pkg: covpipe/internal/report
        cover:
          files: ["**/internal/cover/**"]
          deny:
            - pkg: covpipe/internal/mutant
            - pkg: covpipe/internal/inputs
            - pkg: covpipe/internal/goal
            - pkg: covpipe/internal/report
        mutant:
          files: ["**/internal/mutant/**"]
          deny:
            - pkg: covpipe/internal/inputs
            - pkg: covpipe/internal/goal
            - pkg: covpipe/internal/report
        inputs:
          files: ["**/internal/inputs/**"]
          deny:
            - pkg: covpipe/internal/goal
            - pkg: covpipe/internal/report
        goal:
          files: ["**/internal/goal/**"]
          deny:
            - pkg: covpipe/internal/report
    gocognit:
      min-complexity: 25
    lll:
      line-length: 140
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

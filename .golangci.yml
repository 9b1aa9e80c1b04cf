version: "2"
run:
  relative-path-mode: cfg
  build-tags: [breaks, live, platforms, powershell, release, stress]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, godox, revive, unconvert]
  settings:
    depguard:
      rules:
        standard-library-only:
          list-mode: strict
          files: ["${config-path}/contract/**", "${config-path}/fixtures/**", "!$test"]
          allow: [$gostd, github.com/lifeloop-dev/lifeloop/]
    godox:
      keywords: [TODO, FIXME, XXX, TBD]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0

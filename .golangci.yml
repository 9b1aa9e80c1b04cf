version: "2"
run:
  relative-path-mode: cfg
  build-tags: [breaks, live, platforms, powershell, release, stress]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [errorlint, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0

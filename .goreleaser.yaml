# Run by scripts/archives.sh, which sets the variables used here. Each module has
# its own version and a clone may have no tags or remote, so nothing here comes
# from goreleaser's reading of git.
version: 2
project_name: lifeloop

builds:
  - &build
    id: lifeloop
    binary: lifeloop
    dir: cli
    main: ./cmd/lifeloop
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    mod_timestamp: "{{ .Env.COMMIT_TIME }}"
    # With -buildvcs, a binary would depend on which tags the clone has.
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X github.com/lifeloop-dev/lifeloop/cli/internal/command.commit={{ .Env.COMMIT }}"]
  - <<: *build
    id: lifeloop-ccd
    binary: lifeloop-ccd
    dir: clients/ccd
    main: ./cmd/lifeloop-ccd
    ldflags: [-s -w]
  - <<: *build
    id: lifeloop-fixity
    binary: lifeloop-fixity
    dir: clients/fixity
    main: ./cmd/lifeloop-fixity
    ldflags: [-s -w]
  - <<: *build
    id: lifeloop-sprint
    binary: lifeloop-sprint
    dir: clients/sprint
    main: ./cmd/lifeloop-sprint
    ldflags: [-s -w]

archives:
  - &archive
    id: lifeloop
    ids: [lifeloop]
    name_template: "lifeloop_{{ .Env.VERSION_lifeloop }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    builds_info: {owner: root, group: root, mode: 0755}
    files:
      - src: bin/extras/lifeloop
        dst: .
        info: &text {owner: root, group: root, mode: 0644, mtime: "{{ .Env.COMMIT_DATE }}"}
  - <<: *archive
    id: lifeloop-ccd
    ids: [lifeloop-ccd]
    name_template: "lifeloop-ccd_{{ .Env.VERSION_lifeloop_ccd }}_{{ .Os }}_{{ .Arch }}"
    files: [{src: bin/extras/lifeloop-ccd, dst: ., info: *text}]
  - <<: *archive
    id: lifeloop-fixity
    ids: [lifeloop-fixity]
    name_template: "lifeloop-fixity_{{ .Env.VERSION_lifeloop_fixity }}_{{ .Os }}_{{ .Arch }}"
    files: [{src: bin/extras/lifeloop-fixity, dst: ., info: *text}]
  - <<: *archive
    id: lifeloop-sprint
    ids: [lifeloop-sprint]
    name_template: "lifeloop-sprint_{{ .Env.VERSION_lifeloop_sprint }}_{{ .Os }}_{{ .Arch }}"
    files: [{src: bin/extras/lifeloop-sprint, dst: ., info: *text}]

checksum:
  name_template: checksums.txt
changelog:
  disable: true
release:
  disable: true

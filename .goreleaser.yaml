# Run by scripts/archives.sh, which sets the variables used here. Each module has
# its own version and a clone may have no tags or remote, so nothing here comes
# from goreleaser's reading of git.
version: 2
project_name: lifeloop
snapshot:
  version_template: "{{ .Env.VERSION_lifeloop }}" # the version inside a deb or an rpm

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
  - <<: *archive
    id: lifeloop-all
    name_template: "lifeloop-all_{{ .Env.VERSION_lifeloop }}_{{ .Os }}_{{ .Arch }}"
    files:
      # As builds, the clients would be packed in the order that they finished.
      - src: "dist/lifeloop-*_{{ .Os }}_{{ .Arch }}_*/*"
        strip_parent: true
        info: {<<: *text, mode: 0755}
      - {src: bin/extras/*/completions/*, dst: completions, strip_parent: true, info: *text}
      - {src: bin/extras/NOTICES, strip_parent: true, info: *text}
      - {src: LICENSE, info: *text}
      - {src: README.md, info: *text}
      - {src: examples, info: *text}
  - id: lifeloop-corpus
    meta: true
    name_template: "lifeloop-corpus_{{ .Env.VERSION_fixtures }}"
    formats: [tar.gz]
    files:
      - {src: fixtures/corpus, dst: corpus, info: *text}
      - {src: bin/extras/corpus, dst: ., info: *text}

nfpms:
  - file_name_template: "{{ .ConventionalFileName }}"
    formats: [deb, rpm]
    maintainer: The Lifeloop Authors
    license: MIT
    section: devel
    description: |-
      One hook between coding agents and the tools that extend them
      Lifeloop gives a client the same events on every coding harness, and
      records what reached the model. This package also has the clients CCD,
      Fixity and Sprint.
    suggests: [git]
    mtime: "{{ .Env.COMMIT_DATE }}"
    rpm: {buildhost: localhost} # the default is this machine's name
    contents:
      - src: bin/extras/bash/*
        dst: /usr/share/bash-completion/completions/
        file_info: &packaged {mode: 0644, mtime: "{{ .Env.COMMIT_DATE }}"}
      - {src: bin/extras/fish/*, dst: /usr/share/fish/vendor_completions.d/, file_info: *packaged}
      - {src: README.md, dst: /usr/share/doc/lifeloop/README.md, file_info: *packaged}
      - {src: examples/*, dst: /usr/share/doc/lifeloop/examples/, file_info: *packaged}

      - {packager: deb, src: bin/extras/zsh/*, dst: /usr/share/zsh/vendor-completions/, file_info: *packaged}
      - {packager: deb, src: bin/extras/copyright, dst: /usr/share/doc/lifeloop/copyright, file_info: *packaged}

      - {packager: rpm, src: bin/extras/zsh/*, dst: /usr/share/zsh/site-functions/, file_info: *packaged}
      - {packager: rpm, type: license, src: LICENSE, dst: /usr/share/licenses/lifeloop/LICENSE, file_info: *packaged}
      - {packager: rpm, type: license, src: bin/extras/NOTICES, dst: /usr/share/licenses/lifeloop/NOTICES, file_info: *packaged}
      # rpm removes only the folders that a package lists.
      - {packager: rpm, type: dir, dst: /usr/share/doc/lifeloop, file_info: &folder {<<: *packaged, mode: 0755}}
      - {packager: rpm, type: dir, dst: /usr/share/doc/lifeloop/examples, file_info: *folder}
      - {packager: rpm, type: dir, dst: /usr/share/licenses/lifeloop, file_info: *folder}

checksum:
  name_template: checksums.txt
changelog:
  disable: true
release:
  disable: true

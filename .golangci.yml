version: "2"
run:
  timeout: 20m
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        pure:
          # Imports point inward: these packages know no adapter, store or command.
          list-mode: strict
          files: ["**/lib/triage/*.go", "**/lib/rubric/*.go", "**/lib/question/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/tidwall/gjson
            - github.com/go-json-experiment/json
            - github.com/judge/judge/lib/model$
            - github.com/judge/judge/lib/internal/plumbing/clock$
            - github.com/judge/judge/lib/internal/plumbing/jsonl$
            - github.com/judge/judge/lib/internal/plumbing/jsonvalue$
            - github.com/judge/judge/lib/internal/plumbing/suggest$
          deny:
            - {pkg: net/http, desc: a pure package reaches nothing}
            - {pkg: os/exec, desc: a pure package reaches nothing}
        item:
          # An item's life knows no store and no clock.
          list-mode: strict
          files: ["**/lib/internal/routing/item/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/judge/judge/lib/triage$
          deny:
            - {pkg: net/http, desc: a pure package reaches nothing}
            - {pkg: os/exec, desc: a pure package reaches nothing}
        store:
          # judge-score links the store, and must stay small and free of net/http.
          files: ["**/lib/internal/store/*.go", "!$test"]
          deny:
            - {pkg: github.com/judge/judge/lib/internal/record, desc: the store keeps records as bytes}
            - {pkg: github.com/judge/judge/lib/internal/language, desc: the store reads no text}
            - {pkg: github.com/judge/judge/lib/internal/verdict/evidence, desc: the store reads no text}
        bbolt:
          files: ["$all", "!**/lib/internal/store/*.go"]
          deny:
            - {pkg: go.etcd.io/bbolt, desc: only the store opens the state file}
        commands:
          files: ["**/lib/**", "!**/lib/command/**", "!$test"]
          deny:
            - {pkg: github.com/urfave/cli, desc: flags belong to lib/command}
            - {pkg: github.com/judge/judge/lib/command, desc: the library does not import its commands}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

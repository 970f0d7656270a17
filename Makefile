# make          builds the programs into bin/
# make demo     runs the main job and scores a packet, on scratch state
# make test     runs the tests
# make install  installs under PREFIX, with man pages and shell completions
# docs/how-to/contributing.md has the others: soak, kills, lint, fuzz, bench, model, adapter, dist, clean.

PREFIX    ?= /usr/local
VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME  ?= 2m
KILLS     ?= 10000
BIN       ?= bin
PYTHON    ?= python3
WORK      ?= dist/training

PROGRAMS := $(notdir $(wildcard cmd/*))
MODULE   := github.com/judge/judge
# Packages that read flags and settings, or write for a person to read. Inlining
# makes them larger and saves no time that anybody could notice.
COLD := flag text/... github.com/urfave/... github.com/go-viper/... github.com/charmbracelet/... \
	golang.org/x/text/language golang.org/x/text/internal/language/... \
	$(addprefix $(MODULE)/lib/,internal/config internal/sending/outcomes command/internal/shell)
# The tag leaves out urfave/cli's Markdown renderer, which only slows start-up.
# Functions are padded to 16 bytes, as on arm64, which takes 1% off a program.
BUILD := go build -trimpath -tags urfave_cli_no_docs $(COLD:%=-gcflags=%=-l) \
	-ldflags '-s -w -funcalign=16 -X $(MODULE)/lib/command/internal/shell.version=$(VERSION)'
# Only the race detector needs cgo.
export CGO_ENABLED := $(if $(findstring -race,$(TESTFLAGS)),1,0)

.PHONY: build demo test soak kills lint fuzz bench model adapter picture test-arm64 share install uninstall dist clean

build:
	@$(BUILD) -o bin/ ./cmd/...

demo: build
	@PATH="$(CURDIR)/bin:$$PATH" sh testdata/demo/demo.sh

# Many tests wait on other processes, so more packages than cores run at once.
test:
	go test -p 4 -timeout 30m $(TESTFLAGS) ./...

# The packages with a test that calls testenv.Size, at its full size.
soak:
	JUDGE_TEST_SOAK=1 go test -timeout 30m $(TESTFLAGS) \
		$(sort $(dir $(shell grep -rl --include='*_test.go' 'testenv\.Size' ./lib)))

# The crash test at length, on the built programs.
kills: build
	go test -timeout 0 -count 1 -v -run KilledAtAnyInstant ./lib/command/e2e -kills $(KILLS) -programs '$(CURDIR)/bin'

# The packages that have, or lean on, vector kernels. It needs qemu-user, under
# which the tests of accuracy would take an hour.
test-arm64:
	GOARCH=arm64 go test -timeout 30m -exec qemu-aarch64 -skip 'Messages|SevenLanguages' \
		$(addprefix ./lib/internal/encoder/,. bert kernel)

lint:
	go vet ./...
	golangci-lint run ./...
	cd lib/internal/encoder/train && $(PYTHON) -m ruff check && $(PYTHON) -m ruff format --check && $(PYTHON) -m mypy .

fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' lib | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) </dev/null || exit 1; \
	done

bench: build
	@go run ./lib/internal/dev/bench -bin '$(BIN)' -data '$(DATA)' -run '$(ROWS)' -model '$(MODEL)' -python '$(PYTHON)'
	@test -n '$(ROWS)' || go test -p 1 -run '^$$' -bench . -benchtime 1x ./lib/internal/serve/natsio ./lib/command/grok

model:
	@test -n '$(DATA)' || { echo 'make model DATA=dir: docs/how-to/training.md says what goes in dir' >&2; exit 2; }
	go run ./lib/local/internal/build -data '$(DATA)'

adapter:
	@test -n '$(DATA)' || { echo 'make adapter DATA=dir: docs/how-to/training.md says what goes in dir' >&2; exit 2; }
	lib/internal/encoder/train/run.sh '$(DATA)' '$(WORK)'

# The README's picture, from a real session in tmux.
picture:
	JUDGE_TEST_STRICT=1 go test ./lib/command/manual -run Picture -update

# Man pages and completions, written by the programs themselves.
share: build
	@mkdir -p $(addprefix dist/share/,man/man1 bash-completion/completions zsh/site-functions fish/vendor_completions.d)
	@set -e; for p in $(PROGRAMS); do \
		bin/$$p man >dist/share/man/man1/$$p.1; \
		bin/$$p completion bash >dist/share/bash-completion/completions/$$p; \
		bin/$$p completion zsh >dist/share/zsh/site-functions/_$$p; \
		bin/$$p completion fish >dist/share/fish/vendor_completions.d/$$p.fish; \
	done

install: share
	mkdir -p '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/share'
	install -m 755 $(addprefix bin/,$(PROGRAMS)) '$(DESTDIR)$(PREFIX)/bin'
	cp -R dist/share/. '$(DESTDIR)$(PREFIX)/share'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && for p in $(PROGRAMS); do \
		rm -f bin/$$p share/man/man1/$$p.1 share/bash-completion/completions/$$p \
			share/zsh/site-functions/_$$p share/fish/vendor_completions.d/$$p.fish; \
	done

dist: share
	@rm -rf dist/judge-* dist/SHA256SUMS
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=judge-$(VERSION)-$$os-$$arch; echo "$$name"; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/$$name/bin/ ./cmd/...; \
		cp -R README.md LICENSE docs dist/share dist/$$name; \
		mkdir dist/$$name/testdata; \
		cp -R $(addprefix testdata/,demo packets policies questions config.example.json) dist/$$name/testdata; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	@cd dist && { sha256sum judge-* 2>/dev/null || shasum -a 256 judge-*; } >SHA256SUMS

clean:
	rm -rf bin dist

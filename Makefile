# make        builds the programs into bin/
# make demo   triages a sample inbox and scores a sample packet, on scratch state
# make test   runs the tests
# also: lint, bench, install [PREFIX=…], dist, model DATA=…, clean

PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
GO      ?= go

PROGRAMS := $(notdir $(wildcard cmd/*))
BUILD    := CGO_ENABLED=0 $(GO) build -trimpath -tags urfave_cli_no_docs \
	-ldflags '-s -w -X github.com/judge/judge/lib/command/internal/shell.version=$(VERSION)'

.PHONY: build demo test lint bench install dist model clean

build:
	@$(BUILD) -o bin/ ./cmd/...

demo: build
	@sh testdata/demo/demo.sh

test:
	$(GO) test $(TESTFLAGS) ./...

lint:
	$(GO) vet ./...
	golangci-lint run ./...

model:
	@test -n "$(DATA)" || { echo "make model DATA=dir: docs/classifier.md says what goes in dir" >&2; exit 2; }
	$(GO) run ./lib/local/internal/build -data $(DATA)

clean:
	rm -rf bin dist

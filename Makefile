# Targets need Go; test and lint also need Node 20 or later, for the pi extension.

MODULES := . bindings/fantasy bindings/eino
GOLANGCI_LINT := bin/golangci-lint
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 30s
RACE_PACKAGES ?= ./...

# Property tests draw the same cases on every run, except in soak.
export RAPID_SEED ?= 1
export RAPID_CHECKS ?= 40
export RAPID_NOFAILFILE := 1

.PHONY: build test test-go test-pi race fuzz soak bench lint cross install-check pin-bindings

build:
	CGO_ENABLED=0 go build -o bin/recap ./cmd/recap

test: test-go test-pi

test-go:
	for module in $(MODULES); do go -C $$module test ./... || exit; done

test-pi: bindings/pi/node_modules
	npm --prefix bindings/pi test

bindings/pi/node_modules: bindings/pi/package-lock.json
	npm --prefix bindings/pi ci
	touch $@

# The race detector needs a C compiler.
race:
	RAPID_CHECKS=10 go test -race -short $(RACE_PACKAGES)

fuzz:
	go test -list '^Fuzz' ./... | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | \
		while read package name; do go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s $$package || exit; done

soak: race fuzz
	RECAP_SOAK=1 RAPID_SEED=0 RAPID_CHECKS=2000 go test -timeout 2h ./...

bench: build
	RECAP_SOAK=1 go test -p 1 -timeout 1h -run '^$$' -bench . -benchmem ./...

lint: $(GOLANGCI_LINT) bindings/pi/node_modules
	for module in $(MODULES); do (cd $$module && $(abspath $(GOLANGCI_LINT)) run ./...) || exit; done
	npm --prefix bindings/pi run lint
	npm --prefix bindings/pi run typecheck
	cd internal/dashboard/page && PATH="$(abspath bindings/pi/node_modules/.bin):$$PATH" sh -c 'biome check --error-on-warnings . && tsc'

$(GOLANGCI_LINT):
	GOBIN=$(abspath bin) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

cross:
	for platform in $(PLATFORMS); do CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build ./... || exit; done

install-check:
	.ci/install

# Outside this checkout a binding builds against the commit that its go.mod names.
pin-bindings:
	version=v0.0.0-$$(TZ=UTC git show -s --abbrev=12 --date=format-local:%Y%m%d%H%M%S --format=%cd-%h); \
	for module in $(filter bindings/%,$(MODULES)); do \
		go -C $$module mod edit -require $$(go list -m)@$$version && go -C $$module mod tidy || exit; done

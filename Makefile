# Settings, as in `make generate N=500 SRC=~/lab/p.cpp`. An empty one leaves the pipeline file's value.
N        = ## how many tests to generate
K        = ## how many tests to keep
SRC      = ## another program: its sources, with spaces between them
VALUES   = ## what it reads (two ints), such as '[{type: int, min: 0, max: 99, repeat: 3}]'
VERSIONS = ## its faulty versions, a folder each, such as 'lab/versions/*'
FLAGS    = ## more flags for covpipe run, such as '--set generate-inputs.as=args'

# Paths are made absolute, because covpipe would read them from the pipeline file's folder.
paths = [$(foreach path,$1,"$(abspath $(patsubst ~/%,$(HOME)/%,$(path)))",)]
keep = $(if $(K),--set greedy-reduce.k=$(K))
settings = $(if $(N),--set generate-inputs.n=$(N)) \
	$(if $(SRC),--set 'instrument.sources=$(call paths,$(SRC))' --set 'generate-inputs.constants=$(call paths,$(SRC))') \
	$(if $(SRC)$(VALUES),--set "generate-inputs.values=$$VALUES") $(FLAGS)

# `reduce` repeats the settings that the tests were made with, or covpipe would call them stale.
# Its own come after those, and so win.
saved = .covpipe/make-settings
save = mkdir -p .covpipe && printf '%s\0' pipeline.yaml $(settings) >$(saved)

RELEASE := $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: help build run generate reduce mutants assignment-reduce assignment-generators assignment-prioritize test lint bench dist
.NOTPARALLEL:

help: ## list the targets and settings
	@awk -F ' *[:=].*## ' '/^[a-z-]+:.*## / { printf "make %-22s %s\n", $$1, $$2 }' Makefile
	@echo
	@awk -F ' *= ## ' '/^[A-Z]+ *= ## / { printf "%-10s %s\n", $$1 "=", $$2 }' Makefile

build: ## build bin/covpipe
	@go build -o bin/covpipe ./cmd/covpipe

run: build ## run the course job of pipeline.yaml; the results land in out/
	bin/covpipe run $(strip $(settings) $(keep))
	@$(save)

generate: build ## generate N tests, and measure what each covers
	bin/covpipe run --until matrix $(strip $(settings))
	@$(save)

reduce: build ## keep K of those tests, without running them all again
	@test -f $(saved) || { echo 'There are no tests yet: run `make generate` first.' >&2; exit 2; }
	$(if $(filter reduce,$(firstword $(MAKECMDGOALS))),$(if $(N)$(SRC)$(VALUES),$(error N, SRC and VALUES are for `make generate`)))
	@{ cat $(saved); printf '%s\0' --from greedy-reduce $(FLAGS) $(keep); } | xargs -0 -t bin/covpipe run

mutants: build ## keep the tests that catch bugs, in examples/mutants
	bin/covpipe run examples/mutants/pipeline.yaml $(FLAGS)

assignment-reduce: override FLAGS += --output out
assignment-reduce: generate reduce ## generate and reduce, then set greedy against the optimum
	@go run ./examples/assignment reduce

assignment-generators: build ## compare the coverage and the kills of the four input schemes and grow-inputs
	@go run ./examples/assignment generators $(settings)

assignment-prioritize: build ## compare six test orders by the faults that they find
	$(if $(SRC),$(if $(VERSIONS),,$(error SRC needs its faulty versions too, as in VERSIONS='lab/versions/*')))
	@go run ./examples/assignment prioritize $(settings) $(if $(K),--set prioritize.k=$(K)) \
		$(if $(VERSIONS),--set 'detect-faults.versions=$(call paths,$(VERSIONS))')

test: ## run covpipe's own tests
	go test -timeout 30m ./...

lint: ## check the code with gofmt, go vet and golangci-lint
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "gofmt would change: $$files" >&2; exit 1; }
	go vet ./...
	golangci-lint run
	cd examples/own-stage && go vet . && golangci-lint run

bench: ## measure the pipeline's speed; BENCH= takes the benchmark's flags
	go run ./bench/speed $(BENCH)

dist: build ## pack builds for Linux and macOS into dist/; needs zig
	.ci/pack $(RELEASE) $(PLATFORMS)

dist-%: build
	.ci/pack $(RELEASE) $*

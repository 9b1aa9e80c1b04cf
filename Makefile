.PHONY: build install demo test race lint tidy live live-newest evidence corpus bench stress platforms fuzz gates breaks release-check

# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

COMMANDS = ./cli/cmd/lifeloop ./clients/ccd/cmd/lifeloop-ccd \
	./clients/fixity/cmd/lifeloop-fixity ./clients/sprint/cmd/lifeloop-sprint

build: ## Build lifeloop and the clients into bin/
	@CGO_ENABLED=0 go build -o bin/ $(COMMANDS)

install: ## Install lifeloop and the clients into GOBIN
	CGO_ENABLED=0 go install $(COMMANDS)

demo: ## Replay captured sessions through the real binary and clients
	@go run ./tools/cmd/demo

test: ## Run every test that needs only Go and git
	go test -count=1 work

race: ## Run the tests under the race detector
	go test -race -short work

lint: ## Type-check and lint all code
	scripts/lint.sh

tidy: ## Tidy every go.mod
	scripts/tidy.sh

live: build ## Run the pinned real harnesses against a stand-in model
	scripts/live.sh

live-newest: build ## Run them at whatever is newest on npm; not for CI
	LIFELOOP_LIVE_NEWEST=1 scripts/live.sh

evidence: build ## Recapture the evidence in the fixture corpus
	scripts/evidence.sh
	@$(MAKE) --no-print-directory corpus

corpus: ## Write the corpus's index and the files that are derived from code
	go test -count=1 ./tools/corpus -run TestDerivedFilesAreCurrent -update

bench: build ## Time hook calls beside the floor
	scripts/bench.sh

stress: ## Run the fault suite; STRESS=-short for the short form
	go test -tags stress -count=1 -timeout 30m ./tools/stress $(STRESS)

platforms: build ## Run the Windows build under Wine, the arm64 build under qemu, and PowerShell
	scripts/platforms.sh

FUZZTIME ?= 10m
FUZZ ?= cli/internal/harness:FuzzSettings cli/internal/harness:FuzzPatchEdits \
	cli/internal/harness/registry:FuzzTranscript cli/internal/claudehooks:FuzzAnswer \
	cli/internal/hook:FuzzReadValueAgreesWithTheDecoder profiles/asset:FuzzScanAgreesWithTheTree

fuzz: ## Fuzz each of our own parsers for FUZZTIME; not for CI
	for target in $(FUZZ); do \
		go test ./$${target%:*} -run '^$$' -fuzz "^$${target#*:}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s || exit; \
	done

gates: ## Run the freeze gates and the six v1 gates
	go run ./tools/cmd/gate freeze
	go run ./tools/cmd/gate v1

breaks: ## Break a throwaway clone in many ways, and see the gates catch each
	go test -tags breaks -count=1 -timeout 30m ./tools/internal/breaks

release-check: ## Prove the release archives and tagged installs in throwaway folders
	scripts/release-check.sh

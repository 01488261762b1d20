VERSION := 0.2.1
SOURCE := terraform.local/local/shared
ADDRESS := $(if $(word 3,$(subst /, ,$(SOURCE))),,registry.terraform.io/)$(SOURCE)
BINARY := terraform-provider-shared
PLUGIN_DIR ?= $(HOME)/.terraform.d/plugins
# Those of a release, as in .goreleaser.yml.
PLATFORMS ?= darwin_amd64 darwin_arm64 linux_amd64 linux_arm64 linux_arm windows_amd64

# Pinned tools are installed on first use, each in a folder named NAME@VERSION.
TOOLS := .tools
TERRAFORM_VERSION := 1.15.5
PINNED_TERRAFORM := $(TOOLS)/terraform@$(TERRAFORM_VERSION)/bin/terraform
OLDEST_TERRAFORM := $(TOOLS)/terraform@1.5.7/bin/terraform
TOFU := $(TOOLS)/opentofu@1.11.5/bin/tofu
GOLANGCI_LINT := $(TOOLS)/golangci-lint@2.12.2/bin/golangci-lint
GORELEASER := $(TOOLS)/goreleaser@2.11.2/bin/goreleaser
ACTIONLINT := $(TOOLS)/actionlint@1.7.12/bin/actionlint
AWS_PROVIDER := $(TOOLS)/terraform-provider-aws@6.46.0/plugins
DNS_PROVIDER := $(TOOLS)/terraform-provider-dns@3.5.0/plugins
TERRAGRUNT := $(TOOLS)/terragrunt@1.0.6/bin/terragrunt
MOTO := $(TOOLS)/moto@5.1.21/bin/moto_server
PULUMI := $(TOOLS)/pulumi@3.246.0/bin/pulumi

# The docs and some tests need a recent Terraform, so the one on PATH is used only if it is not older than the pinned one.
VERSION_ON_PATH := $(shell CHECKPOINT_DISABLE=1 terraform version 2>/dev/null | sed -n 's/^Terraform v//p')
OLDER_VERSION := $(shell printf '%s\n' $(TERRAFORM_VERSION) $(or $(VERSION_ON_PATH),0) | sort -V | head -n 1)
TERRAFORM ?= $(if $(filter $(TERRAFORM_VERSION),$(OLDER_VERSION)),$(shell command -v terraform),$(PINNED_TERRAFORM))
CONDA_INSTALL = micromamba create --yes --quiet --override-channels --channel conda-forge --prefix '$(abspath $(TOOLS))/$(1)' $(subst @,=,$(1))

export CHECKPOINT_DISABLE := 1
export AWS_EC2_METADATA_DISABLED ?= true
export TF_ACC_TERRAFORM_PATH = $(abspath $(TERRAFORM))

# Only testacc may reach a real account.
GO_TEST = SHARED_TEST_ZONE_ID= SHARED_TEST_CLOUDFLARE_ZONE_ID= go test -timeout 40m -parallel 4
UNIT_PACKAGES = $(shell go list ./... | grep -v /acceptance)
ACCEPTANCE = $(GO_TEST) -count 1 ./internal/test/acceptance
# Every test runs on one Terraform. These cross the protocol in most ways, so they also run on the others, unless RUN says otherwise.
RUN ?= TestAcc|TestStored|TestTwoConfigurations|TestExamplesThat|TestAValueIsImported|TestThreeConfigurations
RUN_INTEROP ?= TestInterop(Recipes|TheModulesOwn)/^move
# hashicorp/aws takes seconds to start, so the longest stories with it are left to test-all.
SKIP_INTEROP ?= TestInterop(OwnZone|AFleet|AnUnmoved|Adding|Previews|Wildcards|Moved|Leaving)
WITH_AWS = AWS_PROVIDER_MIRROR='$(abspath $(AWS_PROVIDER))'
TFPLUGINDOCS = PATH='$(abspath $(dir $(TERRAFORM)))':"$$PATH" go tool tfplugindocs

.PHONY: build install demo demo-fleet simulator test test-unit test-acceptance test-race test-tofu test-oldest interop interop-tofu \
	test-all test-pulumi test-moto test-migrate testacc soak fuzz bench fmt lint generate check-docs \
	snapshot release mirror rename

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/$(BINARY) .

install: PLATFORM_DIR = $(PLUGIN_DIR)/$(ADDRESS)/$(VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)
install: build
	mkdir -p '$(PLATFORM_DIR)'
	install bin/$(BINARY) '$(PLATFORM_DIR)/$(BINARY)_v$(VERSION)'

# Serve dist/mirror over HTTPS, and name its URL in a network_mirror block.
mirror:
	go run ./internal/tools/mirror -out dist/mirror -source $(SOURCE) -version $(VERSION) $(PLATFORMS)

rename: $(TERRAFORM)
	@internal/tools/rename.sh $(SOURCE)
	$(MAKE) generate

demo: $(TERRAFORM)
	@go run ./internal/test/demo

demo-fleet: $(TERRAFORM) $(AWS_PROVIDER)
	@$(WITH_AWS) go run ./internal/test/demo/fleet

simulator:
	@go run ./internal/test/awssim/serve

test: test-unit test-acceptance
	@PATH="$$PATH:/usr/sbin" command -v named >/dev/null || echo 'BIND is not installed, so the tests of RFC 2136 were skipped.'

test-acceptance: $(TERRAFORM)
	$(ACCEPTANCE)

test-unit:
	$(GO_TEST) $(UNIT_PACKAGES)

# The packages that start goroutines are all driven by these.
test-race:
	$(GO_TEST) -race ./internal/writer ./internal/cli ./internal/test/awssim ./internal/claims -skip 'Thousand|ManyZones'
	$(GO_TEST) -race ./internal/hosts/... -run 'TestConformance$$/^(usual|BIND)$$/linearizable'

test-tofu interop-tofu: override TERRAFORM = $(TOFU)
test-tofu: $(TOFU)
	TF_ACC_PROVIDER_HOST=registry.opentofu.org $(ACCEPTANCE) -run '$(RUN)'

test-oldest: override TERRAFORM = $(OLDEST_TERRAFORM)
test-oldest: $(OLDEST_TERRAFORM)
	$(ACCEPTANCE) -run '$(RUN)'

interop: $(TERRAFORM) $(AWS_PROVIDER)
	$(WITH_AWS) $(ACCEPTANCE) -tags interop -run TestInterop -skip '$(SKIP_INTEROP)'

interop-tofu: $(TOFU) $(AWS_PROVIDER)
	$(WITH_AWS) $(ACCEPTANCE) -tags interop -run '$(RUN_INTEROP)'

# What a release adds to .ci/run. The TestAcc tests run the provider inside the test's own process.
test-all: $(TERRAFORM)
	$(GO_TEST) -race $(UNIT_PACKAGES)
	$(ACCEPTANCE) -race -run TestAcc
	SHARED_TEST_ALL_FAULTS=1 $(GO_TEST) ./internal/test/faults
	$(GO_TEST) -count 1 ./internal/hosts/rfc2136 -run TestConformance/Knot -knot
	$(MAKE) test-tofu test-oldest interop interop-tofu test-moto test-migrate demo-fleet \
		RUN=. SKIP_INTEROP= RUN_INTEROP='TestInterop(Recipes|Moved|Changing|TheModulesOwn)'

test-pulumi: $(TERRAFORM) $(PULUMI)
	PATH='$(abspath $(dir $(PULUMI)))':"$$PATH" $(ACCEPTANCE) -tags pulumi -run TestPulumi

test-moto: $(TERRAFORM) $(MOTO) $(AWS_PROVIDER)
	$(WITH_AWS) MOTO_SERVER='$(abspath $(MOTO))' $(ACCEPTANCE) -tags moto -run TestMoto

test-migrate: $(TERRAFORM) $(AWS_PROVIDER) $(TERRAGRUNT)
	PATH='$(abspath $(dir $(TERRAGRUNT)))':"$$PATH" $(WITH_AWS) $(ACCEPTANCE) -tags interop -run TestMigrated

testacc: $(TERRAFORM)
	$(if $(SHARED_TEST_ZONE_ID)$(SHARED_TEST_CLOUDFLARE_ZONE_ID),,$(error Set SHARED_TEST_ZONE_ID, SHARED_TEST_CLOUDFLARE_ZONE_ID or both))
	go test -timeout 120m -parallel 4 -count 1 -v -run TestAcc \
		$(if $(SHARED_TEST_ZONE_ID),./internal/test/acceptance) $(if $(SHARED_TEST_CLOUDFLARE_ZONE_ID),./internal/hosts/cloudflare)

soak:
	GOGC=1600 go test -timeout 0 -count 1 -v -run 'TestSchedules$$' ./internal/test/simulation -schedules 1000000

fuzz:
	go test -run NONE -fuzz FuzzSidecar -fuzztime 1m ./internal/ledger

# For some of the cases: make bench BENCH_FLAGS='-only hundred,for-each'
bench: $(TERRAFORM) $(AWS_PROVIDER) $(DNS_PROVIDER)
	@$(WITH_AWS) DNS_PROVIDER_MIRROR='$(abspath $(DNS_PROVIDER))' go run ./internal/test/bench $(BENCH_FLAGS)

fmt: $(GOLANGCI_LINT) $(TERRAFORM)
	$(GOLANGCI_LINT) fmt
	$(TERRAFORM) fmt -recursive examples

lint: $(GOLANGCI_LINT) $(ACTIONLINT) $(TERRAFORM)
	go build ./...
	go vet -tags interop,pulumi,moto ./...
	go mod tidy -diff
	$(GOLANGCI_LINT) run
	$(TERRAFORM) fmt -recursive -check -diff examples
	$(ACTIONLINT) .github/workflows/*.yml examples/nightly.yml examples/ci/terraform.yml

generate: $(TERRAFORM)
	$(TFPLUGINDOCS) generate --provider-name shared

check-docs: generate
	$(TFPLUGINDOCS) validate --provider-name shared
	@test -z "$$(git status --porcelain docs)" || { git status --short docs; echo 'docs/ was stale: commit what make generate wrote'; exit 1; }

snapshot: $(GORELEASER)
	SNAPSHOT_VERSION=$(VERSION) $(GORELEASER) release --snapshot --clean --skip sign $(GORELEASER_FLAGS)

release: $(GORELEASER)
	$(GORELEASER) release --clean $(GORELEASER_FLAGS)

$(TOOLS)/terraform@%/bin/terraform:
ifneq ($(shell command -v micromamba),)
	$(call CONDA_INSTALL,terraform@$*)
else
	mkdir -p $(@D)
	go tool hc-install install -version $* -path $(@D) terraform
endif

$(PULUMI):
	internal/test/pulumi/build.sh $(@D)

$(TOFU) $(GOLANGCI_LINT) $(GORELEASER) $(ACTIONLINT) $(AWS_PROVIDER) $(DNS_PROVIDER) $(MOTO) $(TERRAGRUNT):
	@command -v micromamba >/dev/null || { echo 'This target installs its tools with micromamba. Put that on PATH first.'; exit 1; }
	$(call CONDA_INSTALL,$(firstword $(subst /, ,$(@:$(TOOLS)/%=%))))

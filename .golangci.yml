version: "2"

run:
  build-tags: [interop]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [terraform-provider-shared]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, gocritic, misspell, nilerr, revive, testifylint, unconvert, unparam, usetesting]
  settings:
    # What each shipped package, and the simulator, may import.
    depguard:
      rules:
        ledger:
          list-mode: strict
          files: ["**/internal/ledger/**", "!$test"]
          allow:
            - $gostd
        claims:
          list-mode: strict
          files: ["**/internal/claims/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/ledger
            - golang.org/x/sync
        zones:
          list-mode: strict
          files: ["**/internal/zones/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/ledger
            - github.com/aws
        certs:
          list-mode: strict
          files: ["**/internal/certs/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/ledger
            - github.com/aws
            - golang.org/x/sync
        awsauth:
          list-mode: strict
          files: ["**/internal/awsauth/**", "!$test"]
          allow:
            - $gostd
            - github.com/aws
            - github.com/mitchellh/go-homedir
        provider:
          list-mode: strict
          files: ["**/internal/provider/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/awsauth
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/zones
            - github.com/aws
            - github.com/hashicorp
        cli:
          list-mode: strict
          files: ["**/internal/cli/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/awsauth
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/zones
            - github.com/alecthomas/kong
            - github.com/schollz/progressbar
            - golang.org/x/term
        awssim:
          list-mode: strict
          files: ["**/internal/test/awssim/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/test/awssim
            - golang.org/x/time
        main:
          list-mode: strict
          files: ["**/main.go", "!**/internal/**"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/cli
            - terraform-provider-shared/internal/provider

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

version: "2"

run:
  build-tags: [interop, pulumi, moto]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [terraform-provider-shared]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gochecksumtype
    - gocritic
    - lll
    - misspell
    - nilerr
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    lll:
      line-length: 120
    # What each shipped package, and each simulator, may import.
    depguard:
      rules:
        text:
          list-mode: strict
          files: ["**/internal/text/**", "!$test"]
          allow:
            - $gostd
            - al.essio.dev/pkg/shellescape
        wait:
          list-mode: strict
          files: ["**/internal/wait/**", "!$test"]
          allow:
            - $gostd
        fanout:
          list-mode: strict
          files: ["**/internal/fanout/**", "!$test"]
          allow:
            - $gostd
            - github.com/samber/lo
            - golang.org/x/sync
        memo:
          list-mode: strict
          files: ["**/internal/memo/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/wait
        dns:
          list-mode: strict
          files: ["**/internal/dns/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/text
        ledger:
          list-mode: strict
          files: ["**/internal/ledger/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/text
        writer:
          list-mode: strict
          files: ["**/internal/writer/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
        zones:
          list-mode: strict
          files: ["**/internal/zones/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/memo
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
            - golang.org/x/net/publicsuffix
        certs:
          list-mode: strict
          files: ["**/internal/certs/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/fanout
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/memo
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
        publicdns:
          list-mode: strict
          files: ["**/internal/publicdns/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/memo
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
            - github.com/miekg/dns
            - golang.org/x/sync
        renewal:
          list-mode: strict
          files: ["**/internal/renewal/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/publicdns
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - terraform-provider-shared/internal/zones
            - github.com/samber/lo
        claims:
          list-mode: strict
          files: ["**/internal/claims/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/fanout
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/publicdns
            - terraform-provider-shared/internal/renewal
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - terraform-provider-shared/internal/writer
            - terraform-provider-shared/internal/zones
            - github.com/samber/lo
        fleet:
          list-mode: strict
          files: ["**/internal/fleet/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/fanout
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/renewal
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - terraform-provider-shared/internal/writer
            - terraform-provider-shared/internal/zones
            - github.com/samber/lo
        doctor:
          list-mode: strict
          files: ["**/internal/doctor/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/aws/calls
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/publicdns
            - terraform-provider-shared/internal/renewal
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - terraform-provider-shared/internal/zones
        migrate:
          list-mode: strict
          files: ["**/internal/migrate/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/examples/modules
            - github.com/samber/lo
            - github.com/hashicorp/go-version
            - github.com/hashicorp/hcl
            - github.com/zclconf/go-cty
        aws:
          list-mode: strict
          files: ["**/internal/aws/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/aws/calls
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/memo
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
            - github.com/aws
            - golang.org/x/sync
            - golang.org/x/time
        hosts-route53:
          list-mode: strict
          files: ["**/internal/hosts/route53/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/aws/calls
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/memo
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
            - github.com/aws
            - golang.org/x/sync
        hosts-rfc2136:
          list-mode: strict
          files: ["**/internal/hosts/rfc2136/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/memo
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
            - github.com/miekg/dns
            - golang.org/x/sync
        hosts-cloudflare:
          list-mode: strict
          files: ["**/internal/hosts/cloudflare/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/memo
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - github.com/samber/lo
            - golang.org/x/net/idna
            - github.com/cloudflare/cloudflare-go/v7/dns
            - github.com/cloudflare/cloudflare-go/v7/option
            - github.com/cloudflare/cloudflare-go/v7/zones
        setup:
          list-mode: strict
          files: ["**/internal/setup/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/aws
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/hosts
            - terraform-provider-shared/internal/publicdns
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/writer
            - terraform-provider-shared/internal/zones
            - github.com/samber/lo
            - github.com/aws/aws-sdk-go-v2/aws$
        provider:
          list-mode: strict
          files: ["**/internal/provider/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/aws/auth
            - terraform-provider-shared/internal/aws/calls
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/fleet
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/provider
            - terraform-provider-shared/internal/publicdns
            - terraform-provider-shared/internal/renewal
            - terraform-provider-shared/internal/setup
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - terraform-provider-shared/internal/zones
            - github.com/samber/lo
            - github.com/aws/aws-sdk-go-v2/aws$
            - github.com/hashicorp
        cli:
          list-mode: strict
          files: ["**/internal/cli/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/aws/auth
            - terraform-provider-shared/internal/aws/calls
            - terraform-provider-shared/internal/certs
            - terraform-provider-shared/internal/claims
            - terraform-provider-shared/internal/dns
            - terraform-provider-shared/internal/doctor
            - terraform-provider-shared/internal/fleet
            - terraform-provider-shared/internal/ledger
            - terraform-provider-shared/internal/migrate
            - terraform-provider-shared/internal/publicdns
            - terraform-provider-shared/internal/renewal
            - terraform-provider-shared/internal/setup
            - terraform-provider-shared/internal/text
            - terraform-provider-shared/internal/wait
            - terraform-provider-shared/internal/zones
            - github.com/samber/lo
            - github.com/aws/aws-sdk-go-v2/aws$
            - github.com/aws/smithy-go$
            - github.com/alecthomas/kong
            - github.com/aymanbagabas/go-udiff
            - github.com/fatih/color
            - github.com/natefinch/atomic
            - github.com/prometheus
            - github.com/schollz/progressbar
            - golang.org/x/term
        test-awssim:
          list-mode: strict
          files: ["**/internal/test/awssim/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/test/awssim
            - terraform-provider-shared/internal/test/inprocess
            - terraform-provider-shared/internal/test/truedns
            - github.com/miekg/dns
            - golang.org/x/time
        test-truedns:
          list-mode: strict
          files: ["**/internal/test/truedns/**", "!$test"]
          allow:
            - $gostd
            - github.com/miekg/dns
        test-cloudflaresim:
          list-mode: strict
          files: ["**/internal/test/cloudflaresim/**", "!$test"]
          allow:
            - $gostd
            - terraform-provider-shared/internal/test/inprocess
            - golang.org/x/net/idna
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

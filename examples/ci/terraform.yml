# The certificates are in account 222222222222, and the zones in 111111111111.
name: Terraform

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  id-token: write

env:
  TF_CLI_CONFIG_FILE: ${{ github.workspace }}/ci/mirror.tfrc
  SHARED_OWNER: payments/prod

jobs:
  plan:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    env:
      SHARED_DNS_ROLE_ARN: arn:aws:iam::111111111111:role/shared-dns-read
    steps:
      - uses: actions/checkout@v7
      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: arn:aws:iam::222222222222:role/terraform-plan
          aws-region: us-east-1
      - run: terraform init -lockfile=readonly
      - run: ci/plan.sh

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    env:
      SHARED_DNS_ROLE_ARN: arn:aws:iam::111111111111:role/shared-dns-write-payments
    steps:
      - uses: actions/checkout@v7
      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: arn:aws:iam::222222222222:role/terraform-apply
          aws-region: us-east-1
      - run: terraform init -lockfile=readonly
      - run: terraform apply -auto-approve

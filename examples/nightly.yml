name: Look after validation records

on:
  schedule:
    - cron: "17 3 * * *"

permissions:
  id-token: write

# For a single account that holds its own zones, leave both values empty.
env:
  ACCOUNTS: --organization shared-certificates
  SHARED_DNS_ROLE_ARN: arn:aws:iam::111111111111:role/shared-dns-admin

jobs:
  nightly:
    runs-on: ubuntu-latest
    steps:
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.NIGHTLY_ROLE_ARN }}
          aws-region: us-east-1
      - name: Fetch the release archive
        env:
          ARCHIVE: ${{ vars.SHARED_PROVIDER_ZIP_URL }}
        run: curl -fsSL "$ARCHIVE" -o shared.zip && unzip -q shared.zip
      - name: Put back missing records
        run: ./terraform-provider-shared_v* repair --yes $ACCOUNTS
      - name: Collect what nothing needs
        if: ${{ !cancelled() }}
        run: ./terraform-provider-shared_v* sweep --yes $ACCOUNTS
      - name: Report what is left
        if: ${{ !cancelled() }}
        run: ./terraform-provider-shared_v* audit $ACCOUNTS

name: Audit validation records

on:
  schedule:
    - cron: "17 3 * * *"

permissions:
  id-token: write

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AUDIT_ROLE_ARN }}
          aws-region: us-east-1
      - name: Fetch the release archive
        env:
          ARCHIVE: ${{ vars.SHARED_PROVIDER_ZIP_URL }}
        run: curl -fsSL "$ARCHIVE" -o shared.zip && unzip -q shared.zip
      - name: Audit
        run: ./terraform-provider-shared_v* audit

# Needs Settings > Pages > Source set to GitHub Actions. The site shows SQL, rules and the quality
# report, which has file names and counts, and no raw value.
# The report is of the files in this repository. To publish production's instead, after each
# production run, set the variables AWS_REGION and ASSAY_REPORT_ROLE, and ASSAY_REPORT_TARGET to prod.
name: Docs

on:
  push:
    branches: [main]
  workflow_run:
    workflows: [Production]
    types: [completed]
    branches: [main]

permissions:
  contents: read

concurrency: docs

jobs:
  build:
    if: github.event_name == 'push' || vars.ASSAY_REPORT_TARGET == 'prod'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # With this, the job's token opens the read-only report role, and not production's.
    environment: report
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      # Data that needs attention is what the report is for.
      - run: assay run || test $? = 1
      - if: vars.ASSAY_REPORT_TARGET == 'prod'
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.ASSAY_REPORT_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: |
          if [ "${REPORT_TARGET:-}" = prod ]; then eval "$(assay aws env --read-only)"; fi
          assay report --no-values --out site/report.html --target "${REPORT_TARGET:-local}"
        env:
          REPORT_TARGET: ${{ vars.ASSAY_REPORT_TARGET }}
      - run: dbt docs generate --static
      - run: install -D target/static_index.html site/index.html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

# Needs Settings > Pages > Source set to GitHub Actions. The site shows SQL and rules, and no rows.
name: Docs

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: docs

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: assay run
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

name: Pull request

on: pull_request

permissions:
  contents: read

jobs:
  duckdb:
    name: Lint, and build on DuckDB
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: assay land
      - run: dbt build
      - run: sqlfluff lint models

  # Runs once the repository has the variables AWS_REGION and ASSAY_PULL_REQUEST_ROLE.
  athena:
    name: Build on Athena
    needs: duckdb
    # Forks and Dependabot are not given the role.
    if: >-
      vars.ASSAY_PULL_REQUEST_ROLE != ''
      && github.event.pull_request.head.repo.full_name == github.repository
      && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # Two pushes to one pull request share its schema, so they take turns.
    concurrency: athena-${{ github.event.pull_request.number }}
    permissions:
      contents: read
      id-token: write
    env:
      ASSAY_PULL_REQUEST: ${{ github.event.pull_request.number }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - id: credentials
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.ASSAY_PULL_REQUEST_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      # The role lasts an hour, and some of that is for dropping the schema.
      - run: assay run --target ci
        timeout-minutes: 50
      - if: always() && steps.credentials.outcome == 'success'
        run: assay aws drop-schema --target ci

# Logs and summaries have counts and totals. To list changed rows too, give `assay diff` `--values`.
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

  diff:
    name: Data diff on DuckDB
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          # The checkout is the pull request merged into its base, which is the first parent.
          fetch-depth: 2
      - uses: ./.github/actions/install
      # A base that does not build must not block the pull request that mends it.
      - id: diff
        run: assay diff --base HEAD^ --format markdown >> "$GITHUB_STEP_SUMMARY"
        continue-on-error: true
      - if: steps.diff.outcome == 'failure'
        run: echo "The data diff could not run. This job's log says why." >> "$GITHUB_STEP_SUMMARY"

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
    timeout-minutes: 110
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
          fetch-depth: 2
      - uses: ./.github/actions/install
      - id: credentials
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.ASSAY_PULL_REQUEST_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      # The role lasts an hour each time, and some of that is for dropping the schema.
      - run: assay run --target ci
        timeout-minutes: 50
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.ASSAY_PULL_REQUEST_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - id: diff
        run: >-
          assay diff --base HEAD^ --target ci --format markdown
          >> "$GITHUB_STEP_SUMMARY"
        timeout-minutes: 50
        continue-on-error: true
      - if: steps.diff.outcome == 'failure'
        run: echo "The data diff could not run. This job's log says why." >> "$GITHUB_STEP_SUMMARY"
      - if: always() && steps.credentials.outcome == 'success'
        run: assay aws drop-schema --target ci

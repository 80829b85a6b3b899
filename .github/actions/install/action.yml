name: Install Assay
description: Install Python, Assay and sqlfluff, and put the dbt profile in place.

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        # The pins are for this version. On 3.13, mmh3 has no wheel, and building it is not pinned.
        python-version: "3.12"
    # Any code in a job with `id-token: write` can take its AWS role, so only known bytes are run.
    # A project has the wheel and its pins in vendor/. Assay's own repository builds itself.
    - shell: bash
      run: |
        shopt -s nullglob
        wheels=(vendor/dbt_assay-*.whl)
        pins=vendor/requirements.txt
        test -n "${wheels[0]:-}" || pins=infra/requirements.txt
        pip install --require-hashes --only-binary :all: --no-deps --requirement "$pins"
        pip install --no-index --no-build-isolation "${wheels[0]:-.}"
        cp profiles.yml.example profiles.yml
        dbt deps

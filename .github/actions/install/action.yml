name: Install Assay
description: Install Python, Assay and sqlfluff, and put the dbt profile in place.

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.13"
    # A project installs the wheel that `assay init` put in vendor/. Assay's own repository has none.
    - shell: bash
      run: |
        shopt -s nullglob
        wheels=(vendor/dbt_assay-*.whl)
        pip install "${wheels[0]:-.}" sqlfluff sqlfluff-templater-dbt
        cp profiles.yml.example profiles.yml
        dbt deps

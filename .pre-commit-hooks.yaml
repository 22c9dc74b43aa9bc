- id: leaklint
  name: leaklint
  description: Find data leakage in Python scripts, notebooks and Quarto documents
  entry: leaklint check --force-exclude --skip-other-files --with-dependents
  language: python
  # All but the newest installs of pre-commit refuse the type `quarto`, so leaklint does the choosing.
  types: [text]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: leaklint
  name: leaklint
  description: Find data leakage in Python scripts and notebooks
  entry: leaklint check --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

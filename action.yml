name: leaklint
description: Find data leakage in Python scripts and notebooks
inputs:
  paths:
    description: Files and folders to check, separated by spaces or lines. Quote a name with a space.
    default: "."
  args:
    description: More flags for `leaklint check`. The format is `github` unless they name another.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false

    # An environment of its own, so that the job's packages stay as they are. `-I` keeps Python
    # from importing anything out of the checked repository.
    - id: install
      name: Install leaklint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/leaklint"
        installed="$RUNNER_TEMP/leaklint/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then installed="$RUNNER_TEMP/leaklint/Scripts/python.exe"; fi
        "$installed" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$installed" >> "$GITHUB_OUTPUT"

    # The inputs are split into words, and never evaluated by the shell.
    - name: Run leaklint
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LEAKLINT_ARGS: ${{ inputs.args }}
        LEAKLINT_PATHS: ${{ inputs.paths }}
      run: |
        "$PYTHON" -I -c '
        import os, shlex, subprocess, sys
        args, paths = (shlex.split(os.environ[name]) for name in ("LEAKLINT_ARGS", "LEAKLINT_PATHS"))
        check = [sys.executable, "-I", "-m", "leaklint", "check", "--format", "github"]
        sys.exit(subprocess.call([*check, *args, "--", *paths]))
        '

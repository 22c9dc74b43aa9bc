"""What IPython's magics do with the text that they are given."""

RUN_CODE = {
    "time", "capture", "prun", "debug", "memit", "mprun", "lprun", "pyinstrument", "snakeviz",
    "scalene",
}  # fmt: skip
"""These run it as Python, in the notebook's own namespace."""

RUN_CODE_IN_NEW_PROCESS = {"python", "python2", "python3", "pypy"}
"""These run it as Python that sees none of the notebook's names."""

RUN_CODE_APART = {"timeit", *RUN_CODE_IN_NEW_PROCESS}
"""These run it as Python, but the names that it binds are lost."""

CODE_ON_FIRST_LINE = {"prun", "mprun", "memit", "debug", "timeit"}
"""As cell magics, these run what follows their options before the rest of the cell."""

NOT_CODE = {
    "!", "bash", "sh", "shell", "script", "system", "sx", "cmd", "powershell", "writefile",
    "file", "skip", "ai", "sql", "bigquery", "sparksql", "cypher", "sparql", "html", "svg",
    "javascript", "js", "latex", "markdown", "md", "r", "ruby", "perl", "julia", "octave",
    "matlab", "scala", "cython", "fortran", "cuda", "cu", "stan", "bqsql",
}  # fmt: skip
"""These cell magics take another language, or text that is not run here."""

DATABRICKS_LANGUAGES = {"sql", "md", "md-sandbox", "sh", "fs", "r", "scala"}
"""Databricks marks a whole cell with one percent sign."""

AUTOMAGICS = {
    "pip", "pip3", "conda", "mamba", "uv", "cd", "ls", "ll", "pwd", "cat", "cp", "mv", "rm",
    "rmdir", "mkdir", "less", "more", "man", "env", "set_env", "run", "load", "load_ext",
    "reload_ext", "autoreload", "matplotlib", "pylab", "config", "store", "who", "whos", "reset",
    "history", "time", "timeit", "pinfo", "tensorboard", "reset_selective", "xdel",
}  # fmt: skip
"""IPython takes these with no percent sign, where the line is not Python."""

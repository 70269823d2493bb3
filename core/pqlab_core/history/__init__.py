"""One series over time: its runs by library build, and what each new build changed."""

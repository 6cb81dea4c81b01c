"""Benchmarks of whither on real programs; `./dev bench` runs them.

Each module of `trials` measures one thing on one program and gives a row of its table.
`workloads/NAME EXECUTABLE` exercises a build of a program and prints repeatable output.
"""

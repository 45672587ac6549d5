"""Side-by-side measurements of exactmix and its peers. Run `python -m benchmarks --help`."""

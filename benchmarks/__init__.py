"""The measurements behind docs/results.md. Run each as `./run python -m benchmarks.NAME`."""

"""Benchmarks. Run one from the tests folder: python3 -m bench.NAME"""

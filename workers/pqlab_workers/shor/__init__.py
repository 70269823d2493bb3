"""Runs Shor's algorithm on Qiskit Aer. Only `circuits` and `simulator` import Qiskit."""

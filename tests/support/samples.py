from pathlib import Path

# Other people's files stay outside the repository. A test that needs them skips without them.
SAMPLES = Path(__file__).resolve().parents[3] / "shared/samples"

"""Prints the OpenAPI document, from which the dashboard's types are generated."""

import json
from pathlib import Path

from pqlab_backend.app import create_app
from pqlab_backend.settings import Settings

if __name__ == "__main__":
    print(json.dumps(create_app(Settings(Path(), "sqlite://", "memory://")).openapi()))

"""The `[telemetry]` table of the operator's settings."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from pqlab_core.model import Name, Request, Text


class MeterSettings(Request):
    """A command that prints watts, a reading a line. If it ends, it is run again."""

    command: list[Text] = Field(min_length=1)
    name: Name = "External meter"
    leaves_out: Text = "Whatever is not powered through the meter."
    interval_seconds: float = Field(default=1, ge=0.01, le=10)
    format: Literal["watts", "powermetrics"] = "watts"


class TelemetrySettings(Request):
    sensor: Literal["auto", "meter", "hwmon", "pmic", "rapl", "powermetrics", "none"] = "auto"
    meter: MeterSettings | None = None
    hwmon_device: Name | None = None
    watts_per_busy_core: float | None = Field(default=None, gt=0, le=1000)
    window_seconds: float = Field(default=2, ge=0.1, le=600)
    cool_below_celsius: float | None = Field(default=None, ge=10, le=120)
    cool_at_most_seconds: float = Field(default=300, gt=0, le=3600)
    # A container sees the host's sensors only where they are mounted for it.
    sysfs: Path = Path("/sys")

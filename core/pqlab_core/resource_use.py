"""What a row holds beside its times: energy, heat, CPU use and memory."""

from typing import Literal

from pydantic import Field

from pqlab_core.model import Name, Record, Text

# `machine` is for work that has no ends, such as a primitive.
MachineRole = Literal["machine", "client", "server", "both_ends"]
Flag = Literal["throttled", "frequency_capped", "under_voltage", "disturbed"]
EnergyEvidence = Literal["measured", "estimated"]


class Energy(Record):
    evidence: EnergyEvidence
    sensor: Name | None = Field(description="Null for an estimate from stated watts.")
    leaves_out: Text
    assumption: Text | None = Field(default=None, description="What an estimate rests on.")
    joules_per_operation: float = Field(ge=0, description="Gross. For TLS, a completed handshake.")
    net_joules_per_operation: float | None = Field(description="Above the idle baseline.")
    mean_watts: float
    standard_error_watts: float | None = Field(
        default=None, ge=0, description="Of `mean_watts`, from the spread of the readings."
    )
    peak_watts: float | None = Field(default=None, description="The highest single reading.")
    idle_watts: float | None = None
    window_seconds: float
    operations: int = Field(description="Done within the window.")
    readings: int = 0


class DeviceUse(Record):
    """One machine while it did a row's work."""

    side: MachineRole
    energy: Energy | None = None
    cpu_percent: float | None = Field(default=None, description="100 is every core busy.")
    background_cores: float | None = Field(default=None, description="Kept busy by other work.")
    peak_celsius: float | None = None
    mean_mhz: float | None = None
    flags: list[Flag] = []
    missing: dict[Name, Text] = Field(default={}, description="Why a figure is null.")


class Memory(Record):
    """One operation's peaks, without the buffers that its caller passes in."""

    peak_stack_bytes: int | None = None
    peak_heap_bytes: int | None = None
    missing: dict[Name, Text] = Field(default={}, description="Why a figure is null.")

    @classmethod
    def unmeasured(cls, reason: str) -> "Memory":
        return cls(missing=dict.fromkeys(("peak_stack_bytes", "peak_heap_bytes"), reason))


class Telemetry(Record):
    sides: list[DeviceUse] = Field(max_length=2, description="Two in a run between two agents.")
    memory: Memory | None = Field(default=None, description="For primitives.")

"""Each warning's subject, and what to do about it."""

from datetime import datetime

from pqlab_core.upkeep import UpkeepWarning, Validity, disk_warning

_NOTHING_IS_LOST = (
    "A full disk saves nothing new, but what is stored is safe, and agents keep their results "
    "until there is room."
)


def server_disk(free: int, total: int) -> UpkeepWarning | None:
    remedy = f"Free some space on the disk of its data folder, or enlarge it. {_NOTHING_IS_LOST}"
    return disk_warning("The server's disk", free, total, remedy)


def refused_write(disk: str) -> UpkeepWarning:
    return UpkeepWarning(
        kind="database",
        severity="critical",
        summary=f"A write has just failed because {disk} was full",
        remedy=f"Free some space on it, or enlarge it. {_NOTHING_IS_LOST}",
    )


def server_certificate(validity: Validity, now: datetime) -> UpkeepWarning | None:
    action = (
        "Restart the server, or the whole team stack, which renews it."
        if validity.is_own
        else "Renew the file given as `--tls-cert`, then restart the server."
    )
    remedy = f"{action} Browsers and agents refuse an expired certificate."
    return validity.warning("certificate", "The server's HTTPS certificate", remedy, now)


def server_ca(validity: Validity, now: datetime) -> UpkeepWarning | None:
    action = (
        "Move `tls/` out of the data folder and restart the server, which makes a new CA."
        if validity.is_own
        else "Restart the server with a new `--ca-file`, and a certificate from that CA."
    )
    remedy = f"{action} Then enrol every agent again."
    return validity.warning("ca", "The server's CA", remedy, now)


def agent_disk(name: str, free: int, total: int) -> UpkeepWarning | None:
    remedy = (
        "Free some space on the disk of its home folder. With none, its unsent results are kept "
        "in memory, and are lost if it stops."
    )
    return disk_warning(f"The disk of the agent {name}", free, total, remedy)


def agent_ca(name: str, validity: Validity, now: datetime) -> UpkeepWarning | None:
    remedy = "Once the server has a new CA, invite this agent again from the Agents page."
    return validity.warning("ca", f"The CA that the agent {name} pins", remedy, now)


def undelivered(name: str, job_id: int, reason: str) -> UpkeepWarning:
    return UpkeepWarning(
        kind="upload",
        severity="warning",
        summary=f"The agent {name} cannot deliver the results of job {job_id}",
        remedy="It keeps them and tries again, and other jobs go on. Look in the log of the "
        f"server, or of a proxy before it. The last answer was: {reason[:300]}",
    )

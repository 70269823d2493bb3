"""One row of an SSH run."""

from typing import Literal

from pqlab_core.model import Name
from pqlab_core.tls.cell import OPENSSH
from pqlab_core.tls.row import HandshakeRow


class SshRow(HandshakeRow):
    """`sig` is the host key. The time runs from the version lines to the client's NEWKEYS."""

    workload: Literal["ssh"] = "ssh"
    stack: Name = OPENSSH

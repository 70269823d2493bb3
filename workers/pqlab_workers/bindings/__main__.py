import ctypes
import gc
import json
import os
import signal
import sys
import threading
import time
from typing import Any

from pqlab_workers.bindings.bench import WrongResultError
from pqlab_workers.bindings.scheme import UnsupportedError
from pqlab_workers.bindings.session import Session

_PR_SET_PDEATHSIG = 1
_QOS_CLASS_USER_INTERACTIVE = 0x21


def main() -> None:
    _behave_like_the_engine()
    # liboqs-python logs to standard output, so replies go to a private copy of it.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    session = Session()
    # A collection would be charged to whichever operation it interrupts.
    gc.disable()
    for line in sys.stdin:
        print(json.dumps(_answer(session, json.loads(line))), file=replies, flush=True)
        gc.collect(generation=0)


def _answer(session: Session, request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"ok": getattr(session, request.pop("request"))(**request)}
    except UnsupportedError as error:
        return {"unsupported": str(error)}
    except WrongResultError as error:
        return {"failed": str(error)}
    except Exception as error:  # Whatever a binding raises fails its row, and no other.
        return {"failed": f"{type(error).__name__}: {error}"}


def _behave_like_the_engine() -> None:
    """Die with the parent, and on macOS ask for a performance core."""
    libc = ctypes.CDLL(None)
    if sys.platform == "linux":
        libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    else:
        libc.pthread_set_qos_class_self_np(_QOS_CLASS_USER_INTERACTIVE, 0)
        threading.Thread(target=_exit_with, args=(os.getppid(),), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(1)


main()

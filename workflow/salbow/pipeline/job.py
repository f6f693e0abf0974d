"""The command of every rule: `python -S job.py SPEC LOG`.

It hands the job to a warm worker where Snakemake has some, and else runs it. It is run as a file, and imports salbow
only when it must, so it starts in a few hundredths of a second, and works in a conda environment that lacks salbow.
"""

import os
import signal
import sys

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    spec, log = map(os.path.abspath, sys.argv[1:])
    if address := os.environ.get("SALBOW_WORKERS"):
        import _socket  # which `socket` only wraps, at five times the cost

        line = _socket.socket(_socket.AF_UNIX)
        line.connect(address)
        line.sendall(os.fsencode(f"{spec}\0{log}"))
        line.shutdown(_socket.SHUT_WR)
        answer = os.fsdecode(b"".join(iter(lambda: line.recv(4096), b""))) or "Snakemake has ended."
    else:
        import site

        site.main()  # which `python -S` put off
        sys.path.append(os.path.abspath(f"{__file__}/../../.."))  # noqa: PTH100
        from salbow.cores import ONE_THREAD
        from salbow.pipeline.jobs import attempt

        os.environ.update(ONE_THREAD)
        answer = attempt(spec, log) or "done"
    sys.exit(None if answer == "done" else answer)

"""Drives one kernel through Jupyter's own client: a JSON string of code per line in, a JSON result per line out."""

import json
import signal
import subprocess
import sys
from typing import Any

from jupyter_client.manager import start_new_kernel


def main() -> None:
    # Given this process's output, Node would make it non-blocking, and long results would be cut short.
    manager, client = start_new_kernel(kernel_name="tslab", startup_timeout=300, stdout=subprocess.DEVNULL)
    signal.signal(signal.SIGUSR1, lambda *_: manager.interrupt_kernel())
    print(json.dumps({"pid": manager.provisioner.pid}), flush=True)
    for line in sys.stdin:
        messages: list[dict[str, Any]] = []
        reply = client.execute_interactive(json.loads(line), output_hook=messages.append, allow_stdin=False)
        outputs = [{"type": message["msg_type"], **message["content"]} for message in messages]
        print(json.dumps({**reply["content"], "outputs": outputs}), flush=True)
    manager.shutdown_kernel()


main()

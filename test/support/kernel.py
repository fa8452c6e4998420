"""Drives one kernel through Jupyter's own client: a JSON string of code per line in, a JSON result per line out."""

from __future__ import annotations

import json
import signal
import subprocess
import sys
from typing import Any

from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.manager import start_new_kernel


def answer(client: BlockingKernelClient, request: str | list[str]) -> dict[str, Any]:
    """Runs a cell, or takes ["inspect" or "complete", the code before the cursor, the code after it]."""
    if isinstance(request, list):
        method, before, after = request
        return getattr(client, method)(before + after, len(before), reply=True)["content"]
    messages: list[dict[str, Any]] = []

    def hear(message: dict[str, Any]) -> None:
        messages.append(message)
        if message["msg_type"] == "stream":
            print(json.dumps({"heard": message["content"]["text"]}), flush=True)

    reply = client.execute_interactive(request, output_hook=hear, allow_stdin=False)
    outputs = [{"type": message["msg_type"], **message["content"]} for message in messages]
    return {**reply["content"], "outputs": outputs}


def main() -> None:
    # Given this process's output, Node would make it non-blocking, and long results would be cut short.
    manager, client = start_new_kernel(kernel_name="tslab", startup_timeout=300, stdout=subprocess.DEVNULL)
    signal.signal(signal.SIGUSR1, lambda *_: manager.interrupt_kernel())
    print(json.dumps({"pid": manager.provisioner.pid}), flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(client, json.loads(line))), flush=True)
    process = manager.provisioner.process
    manager.shutdown_kernel()
    sys.exit(process.wait())


main()

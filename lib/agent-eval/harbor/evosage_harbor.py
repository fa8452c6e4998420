"""evosage as an agent of Harbor. The agent and your keys stay on this machine; its commands run in Harbor's environment.

PYTHONPATH=node_modules/evosage/lib/agent-eval/harbor harbor run --agent evosage_harbor:Evosage --model openai/<id> ...
"""

import asyncio
import json
import os
import shlex
from pathlib import Path
from typing import Any

from harbor.agents.base import BaseAgent
from harbor.agents.capabilities import AgentCapabilities
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext

PACKAGE = Path(__file__).resolve().parents[3]
MAX_LINE = 64 * 2**20


class Evosage(BaseAgent):
    """`options` are those of createAgent that JSON can hold, as in --ak 'options={"budget": {"usd": 2}}'."""

    capabilities = AgentCapabilities(atif=True)

    def __init__(self, *args: Any, options: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Harbor writes provider/id where evosage writes provider:id.
        model = {"model": self.model_name.replace("/", ":", 1)} if self.model_name else {}
        self._agent_options = model | (options or {})

    @staticmethod
    def name() -> str:
        return "evosage"

    def version(self) -> str:
        return json.loads((PACKAGE / "package.json").read_text())["version"]

    async def setup(self, environment: BaseEnvironment) -> None:
        """Nothing is installed in the environment."""

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        if self.mcp_servers or self.skills_dir:
            raise ValueError("evosage's adapter does not pass on a task's MCP servers or skills.")
        bridge = await asyncio.create_subprocess_exec(
            "node",
            PACKAGE / "dist/agent-eval/harbor/bridge.js",
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | self.extra_env,
            limit=MAX_LINE,
        )

        def send(message: dict[str, Any]) -> None:
            bridge.stdin.write(json.dumps(message).encode() + b"\n")

        async def execute(id: int, script: str, seconds: int) -> None:
            command = f"timeout -k 2 {seconds} bash -c {shlex.quote(script)} 2>&1"
            try:
                result = await environment.exec(command, timeout_sec=seconds + 30)
                output, ending = (result.stdout or "") + (result.stderr or ""), f"exited with status {result.return_code}"
                if result.return_code == 124:
                    ending = f"ran over {seconds} s"
            except Exception as error:  # Each kind of environment raises its own.
                output, ending = "", f"could not be run: {error}"
            send({"id": id, "output": output, "ending": ending})

        commands: list[asyncio.Task[None]] = []
        last = {"status": "failed", "text": "evosage ended without a result. Is it built?"}
        try:
            send({"instruction": instruction, "logs": str(self.logs_dir), "options": self._agent_options})
            async for line in bridge.stdout:
                message = json.loads(line)
                if "script" in message:
                    commands.append(asyncio.create_task(execute(**message)))
                else:
                    last = message
        finally:
            # This is also reached at Harbor's time limit. The end of its input stops the agent and its spending.
            for command in commands:
                command.cancel()
            bridge.stdin.close()
            await bridge.wait()
            self._report(context, last["status"])
        if last["status"] == "failed":
            raise RuntimeError(last["text"])

    def _report(self, context: AgentContext, status: str) -> None:
        path = self.logs_dir / "trajectory.json"
        if not path.exists():
            return
        totals = json.loads(path.read_text())["final_metrics"]
        context.n_input_tokens = totals["total_prompt_tokens"]
        context.n_output_tokens = totals["total_completion_tokens"]
        context.n_cache_tokens = totals["total_cached_tokens"]
        context.cost_usd = totals.get("total_cost_usd")
        context.metadata = {"status": status}

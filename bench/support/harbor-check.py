"""Has Harbor load the adapter and run it, and validate the trajectory. The environment is a temporary folder."""

import asyncio
import json
import sys
from pathlib import Path

from harbor.agents.factory import AgentFactory
from harbor.environments.base import ExecResult
from harbor.models.agent.context import AgentContext
from harbor.utils.trajectory_validator import TrajectoryValidator

folder, options, *others = Path(sys.argv[1]), json.loads(sys.argv[2]), *sys.argv[3:]


class Folder:
    async def exec(self, command: str, timeout_sec: int) -> ExecResult:
        process = await asyncio.create_subprocess_shell(command, cwd=folder, stdout=asyncio.subprocess.PIPE)
        stdout, _ = await process.communicate()
        return ExecResult(stdout=stdout.decode(), return_code=process.returncode)


agent = AgentFactory.create_agent_from_import_path("evosage_harbor:Evosage", logs_dir=folder, options=options)
context = AgentContext()
asyncio.run(agent.run("Write hello.txt.", Folder(), context))
print(f"Harbor loaded {agent.name()} {agent.version()}, which reported {context.model_dump(exclude_none=True)}.")
assert (folder / "hello.txt").read_text() == "it's here\n"

for path in [folder / "trajectory.json", *map(Path, others)]:
    validator = TrajectoryValidator()
    assert validator.validate(path), validator.get_errors()
    children = [child["trajectory_id"] for child in json.loads(path.read_text())["subagent_trajectories"]]
    print(f"Harbor's validator accepts {path.name}, with the sub-agents {', '.join(children)}.")

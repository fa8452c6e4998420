"""Runs mini-swe-agent with its own prompts on one task, in its bubblewrap environment. Prints what it used."""

import json
import os
import sys

os.environ |= {"MSWEA_SILENT_STARTUP": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}

import yaml
from minisweagent import package_dir
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.extra.bubblewrap import BubblewrapEnvironment, BubblewrapEnvironmentConfig
from minisweagent.models.litellm_model import LitellmModel

task, workspace, url, model_name, turns = sys.argv[1:]
config = yaml.safe_load((package_dir / "config" / "mini.yaml").read_text())
config["agent"].pop("mode")
config["model"]["model_kwargs"] |= {"api_base": url, "api_key": "none", "timeout": 3600, "num_retries": 0}

# The same Python as evosage's agent has, and no network either.
wrapper = BubblewrapEnvironmentConfig().wrapper_args + ["--unshare-net", "--unshare-pid", "--die-with-parent"]
for prefix in (sys.prefix, sys.base_prefix):
    wrapper += ["--ro-bind", prefix, prefix]
env = config["environment"]["env"] | {"PATH": f"{sys.prefix}/bin:/usr/bin:/bin"}

agent = DefaultAgent(
    LitellmModel(model_name=f"openai/{model_name}", cost_tracking="ignore_errors", **config["model"]),
    BubblewrapEnvironment(cwd=workspace, wrapper_args=["--clearenv", *wrapper], env=env),
    **config["agent"] | {"step_limit": int(turns), "output_path": f"{workspace}/../trajectory.json"},
)
agent.run(task)
replies = [message["extra"]["response"] for message in agent.messages if "response" in message.get("extra", {})]
print(json.dumps({"calls": agent.n_calls, "tokens": sum(reply["usage"]["total_tokens"] for reply in replies)}))

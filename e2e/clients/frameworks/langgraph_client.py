"""A LangGraph agent whose tool is on an MCP server, traced by OpenInference.

Any arguments before the prompt go before the server's command.
"""

import asyncio
import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain_mcp_adapters.client import MultiServerMCPClient
from openinference.instrumentation.langchain import LangChainInstrumentor
from telemetry import export_traces

export_traces()
LangChainInstrumentor().instrument()


async def main(launcher: list[str], prompt: str) -> None:
    program = str(Path(__file__).with_name("mcp_server.py"))
    command, *arguments = [*launcher, sys.executable, program]
    server = {"transport": "stdio", "command": command, "args": arguments}
    tools = await MultiServerMCPClient({"workspace": server}).get_tools()
    agent = create_agent("openai:gpt-4o", tools, name="greeter")
    state = await agent.ainvoke({"messages": [("user", prompt)]})
    print(state["messages"][-1].text)


asyncio.run(main(sys.argv[1:-1], sys.argv[-1]))

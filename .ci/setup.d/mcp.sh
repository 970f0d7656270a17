# shellcheck shell=bash
# The official MCP clients that the tests drive the server with. The conformance
# suite and the Inspector need Node 22, which Debian 12 does not have.

if [ ! -x "$TOOLS/node22/bin/node" ]; then
	micromamba create -y -q -p "$TOOLS/node22" -c conda-forge nodejs=22
fi
export JUDGE_TEST_NODE="$TOOLS/node22/bin/node"

mcp_packages="@modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/inspector@2.12.0 @modelcontextprotocol/conformance@0.1.16"
if [ "$(cat "$TOOLS/mcp/installed" 2>/dev/null)" != "$mcp_packages" ]; then
	# shellcheck disable=SC2086 # a list of words
	PATH="$TOOLS/node22/bin:$PATH" npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$TOOLS/mcp" $mcp_packages &&
		echo "$mcp_packages" >"$TOOLS/mcp/installed"
fi
export JUDGE_TEST_MCP_MODULES="$TOOLS/mcp/node_modules"

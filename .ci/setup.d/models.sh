# Real peers for the model tests: llama.cpp's server, and TypeSafe's client on
# Node 22, the first version on which it compresses requests.

if [ ! -x "$TOOLS/llama/bin/llama-server" ]; then
	micromamba create -y -q -p "$TOOLS/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
# Last on PATH, so that its environment's other programs shadow nothing.
export PATH="$PATH:$TOOLS/llama/bin"

if [ ! -x "$TOOLS/node22/bin/node" ]; then
	micromamba create -y -q -p "$TOOLS/node22" -c conda-forge nodejs=22
fi
export JUDGE_TEST_NODE="$TOOLS/node22/bin/node"

export JUDGE_TEST_TYPESAFE_SDK="$TOOLS/typesafe/node_modules/@typesafe-ai/sdk"
if [ ! -d "$JUDGE_TEST_TYPESAFE_SDK" ]; then
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$TOOLS/typesafe" @typesafe-ai/sdk@0.7.0
fi

command -v python3 >/dev/null || apt-get install -y --no-install-recommends python3

# shellcheck shell=bash
# The real encoder, installed as a user would; Google's tokenizer to compare with; the
# linters of the trainer; and qemu for the arm64 kernels.

export JUDGE_TEST_MODELS="$TOOLS/models" JUDGE_TEST_MINILM="$TOOLS/minilm"
JUDGE_MODELS=$JUDGE_TEST_MODELS go run ./cmd/judge-classify encoder install
if [ ! -f "$JUDGE_TEST_MINILM/sentencepiece.bpe.model" ]; then
	published=$(JUDGE_MODELS=$JUDGE_TEST_MODELS go run ./cmd/judge-classify encoder status | jq -r '.model + "/resolve/" + .revision')
	curl -fsSL --retry 5 --create-dirs --remove-on-error -o "$JUDGE_TEST_MINILM/sentencepiece.bpe.model" \
		"${HF_ENDPOINT:-https://huggingface.co}/$published/sentencepiece.bpe.model"
fi

apt-get install -y -qq --no-install-recommends python3-venv qemu-user >/dev/null
export JUDGE_TEST_PYTHON="$TOOLS/python/bin/python"
[ -x "$JUDGE_TEST_PYTHON" ] || python3 -m venv "$TOOLS/python"
# mypy only reads PyTorch, so its gigabytes of GPU libraries stay out.
"$JUDGE_TEST_PYTHON" -m pip install -q --no-compile --no-deps -r lib/internal/encoder/train/requirements.txt
"$JUDGE_TEST_PYTHON" -m pip install -q --no-compile --no-warn-conflicts -r lib/internal/encoder/train/requirements-dev.txt
export PYTHON=$JUDGE_TEST_PYTHON

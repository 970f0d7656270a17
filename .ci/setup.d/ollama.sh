# shellcheck shell=bash
# Real Ollama, and the smallest trained model that it can import.

if [ ! -x "$TOOLS/ollama/bin/ollama" ]; then
	micromamba create -y -q -p "$TOOLS/ollama" -c conda-forge 'ollama=*=cpu*'
fi
export PATH="$PATH:$TOOLS/ollama/bin" JUDGE_TEST_SMOLLM="$TOOLS/smollm"

for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
	if [ ! -f "$JUDGE_TEST_SMOLLM/$file" ]; then
		curl -fsSL --retry 5 --create-dirs --remove-on-error -o "$JUDGE_TEST_SMOLLM/$file" \
			"${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/$file"
	fi
done

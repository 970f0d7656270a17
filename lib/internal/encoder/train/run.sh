#!/bin/sh
# Trains the adapter and fits the combination: run.sh DATA WORK, from the top of the
# repository. After a break, the same command goes on from the last checkpoint.
set -eu
data=$1
work=$2
here=lib/internal/encoder/train
weights=lib/internal/encoder/weights
model=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
revision=e8f8c211226b894fcb81acc59f3b34ba3efd5f42

mkdir -p "$work/minilm" "$work/embedded"
for file in sentencepiece.bpe.model model.safetensors; do
	if [ ! -f "$work/minilm/$file" ]; then
		curl -fL --retry 5 -o "$work/download" "${HF_ENDPOINT:-https://huggingface.co}/$model/resolve/$revision/$file"
		mv "$work/download" "$work/minilm/$file"
	fi
done
export JUDGE_MODELS="$work/models"
go run ./cmd/judge-classify encoder install --from "$work/minilm" # which checks the files

[ -d "$work/venv" ] || python3 -m venv "$work/venv"
"$work/venv/bin/pip" install -q -r $here/requirements.txt
trainer() { "$work/venv/bin/python" $here/train.py --model "$work/minilm" --adapter "$work/adapter.safetensors" "$@"; }

# The examples are kept beside a checkpoint, since its place in them must hold.
if [ ! -f "$work/examples.checkpoint" ]; then
	go run ./$here/prepare -model "$work/minilm" -data "$data" >"$work/examples.jsonl"
fi
trainer train "$work/examples.jsonl"
cp "$work/adapter.safetensors" $weights/

go run ./$here/prepare -model "$work/minilm" testdata/heldout/*.jsonl >"$work/heldout.jsonl"
trainer reference "$work/heldout.jsonl" >lib/internal/encoder/testdata/pytorch.jsonl

go run ./lib/local/internal/build -data "$data" -for-tuning -out "$work/embedded"
go run ./$here/fit -data "$data" -weights "$work/embedded" >"$work/combination.json"
cp "$work/combination.json" $weights/

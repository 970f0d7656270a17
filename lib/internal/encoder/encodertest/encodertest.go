// Package encodertest gives tests a model to install: a tiny one with random weights, or
// the real one where the machine has it.
package encodertest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/encoder/installed"
)

// Real returns the directory in which the real model is installed.
func Real(t testing.TB) installed.Dir {
	t.Helper()
	return installed.Dir(needDir(t, "JUDGE_TEST_MODELS", "the installed encoder"))
}

// Published returns the folder with the real model's published files.
func Published(t testing.TB) string {
	t.Helper()
	return needDir(t, "JUDGE_TEST_MINILM", "the files of "+installed.Model)
}

func needDir(t testing.TB, variable, what string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		testenv.Missing(t, "needs "+what+" in the directory "+variable+"; .ci/run installs it")
	}
	return dir
}

// Tiny installs the tiny model in a directory of the test's own.
func Tiny(t testing.TB) installed.Dir {
	t.Helper()
	dir := installed.Dir(t.TempDir())
	if err := dir.Install(t.Context(), Folder(t)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Folder writes the tiny model's files, as they would be published.
func Folder(t testing.TB) installed.Source {
	t.Helper()
	folder := t.TempDir()
	write := func(name string, data []byte) installed.File {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		sum := sha256.Sum256(data)
		return installed.File{Name: name, Size: int64(len(data)), SHA256: hex.EncodeToString(sum[:])}
	}
	names := installed.Published()
	return installed.Source{Folder: folder, Files: installed.Files{
		Vocabulary: write(names.Vocabulary.Name, Vocabulary()),
		Weights:    write(names.Weights.Name, weightsFile()),
	}}
}

// pieces lists the tiny vocabulary in the order of its ids. The first three are special.
func pieces() []string {
	list := []string{"<unk>", "<s>", "</s>", "▁", "▁the", "▁a", "ing", "▁please", "..."}
	for c := '!'; c <= '~'; c++ {
		list = append(list, string(c))
	}
	return list
}

// Vocabulary returns a SentencePiece model of ASCII's characters and a few words.
func Vocabulary() (model []byte) {
	const specials = 3
	const controlKind = 3
	for id, text := range pieces() {
		piece := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), text)
		piece = protowire.AppendFixed32(protowire.AppendTag(piece, 2, protowire.Fixed32Type), math.Float32bits(-1))
		if id < specials {
			piece = protowire.AppendVarint(protowire.AppendTag(piece, 3, protowire.VarintType), controlKind)
		}
		model = protowire.AppendBytes(protowire.AppendTag(model, 1, protowire.BytesType), piece)
	}
	return model
}

// A Tensor is a matrix, row by row. A vector has one row.
type Tensor struct {
	Rows, Cols int
	Values     []float32
}

// Weights are the tiny model's. It has one layer, as wide as the real ones so that the
// real adapter fits it.
var Weights = sync.OnceValue(func() map[string]Tensor {
	const (
		width      = 384
		innerWidth = 1536
		positions  = 512
	)
	rng := rand.New(rand.NewPCG(1, 1))
	tensors := map[string]Tensor{}
	add := func(name string, rows, cols int, mean float32) {
		values := make([]float32, rows*cols)
		for i := range values {
			values[i] = mean + (rng.Float32()-0.5)/5
		}
		tensors[name] = Tensor{Rows: rows, Cols: cols, Values: values}
	}
	linear := func(name string, outputs, inputs int) {
		add("encoder.layer.0."+name+".weight", outputs, inputs, 0)
		add("encoder.layer.0."+name+".bias", 1, outputs, 0)
	}
	add("embeddings.word_embeddings.weight", len(pieces())+1, width, 0)
	add("embeddings.position_embeddings.weight", positions, width, 0)
	add("embeddings.token_type_embeddings.weight", 2, width, 0)
	for _, name := range []string{"embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"} {
		add(name+".LayerNorm.weight", 1, width, 1)
		add(name+".LayerNorm.bias", 1, width, 0)
	}
	for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
		linear("attention."+name, width, width)
	}
	linear("intermediate.dense", innerWidth, width)
	linear("output.dense", width, innerWidth)
	return tensors
})

var weightsFile = sync.OnceValue(func() []byte {
	type entry struct {
		Type    string `json:"dtype"`
		Shape   [2]int `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	header := map[string]entry{}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(Weights())) {
		tensor := Weights()[name]
		start := len(data)
		for _, value := range tensor.Values {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
		}
		header[name] = entry{Type: "F32", Shape: [2]int{tensor.Rows, tensor.Cols}, Offsets: [2]int{start, len(data)}}
	}
	index, _ := json.Marshal(header) // strings and numbers alone
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(index))), index, data)
})

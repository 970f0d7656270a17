package sentencepiece

import "github.com/judge/judge/lib/internal/encoder/compact"

// Write adds the tokenizer to a compact file.
func (t *Tokenizer) Write(w *compact.Writer) {
	compact.Append(w, "pieces.text", t.text)
	compact.Append(w, "pieces.starts", t.starts)
	compact.Append(w, "pieces.ids", t.ids)
	compact.Append(w, "pieces.scores", t.scores)
	compact.Append(w, "normalizer.trie", t.trie)
	compact.Append(w, "normalizer.replacements", t.replacements)
}

// Load returns the tokenizer in a compact file, which must be kept alive while it is used.
func Load(f *compact.File) *Tokenizer {
	return &Tokenizer{
		text:         compact.Array[byte](f, "pieces.text"),
		starts:       compact.Array[int32](f, "pieces.starts"),
		ids:          compact.Array[int32](f, "pieces.ids"),
		scores:       compact.Array[float32](f, "pieces.scores"),
		trie:         compact.Array[uint32](f, "normalizer.trie"),
		replacements: compact.Array[byte](f, "normalizer.replacements"),
	}
}

package sentencepiece

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields that we read from sentencepiece_model.proto.
const (
	modelPieces     = 1
	modelNormalizer = 3
	pieceText       = 1
	pieceScore      = 2
	pieceKind       = 3
	normalizerRules = 2

	kindNormal = 1 // the default; the other kinds never match text
)

var errNotAModel = errors.New("not a SentencePiece model")

type piece struct {
	text  string
	id    int32
	score float32
}

// Parse reads a model file as the SentencePiece trainer writes it.
func Parse(model []byte) (*Tokenizer, error) {
	fields, err := fieldsOf(model)
	if err != nil {
		return nil, err
	}
	var pieces []piece
	for id, message := range fields[modelPieces] {
		p, normal, err := parsePiece(message)
		if err != nil {
			return nil, err
		}
		if normal {
			p.id = int32(id)
			pieces = append(pieces, p)
		}
	}
	if len(pieces) == 0 {
		return nil, errNotAModel
	}
	slices.SortFunc(pieces, func(a, b piece) int { return strings.Compare(a.text, b.text) })

	t := &Tokenizer{starts: []int32{0}}
	for _, p := range pieces {
		t.text = append(t.text, p.text...)
		t.starts = append(t.starts, int32(len(t.text)))
		t.ids = append(t.ids, p.id)
		t.scores = append(t.scores, p.score)
	}
	return t, t.parseRules(fields.last(modelNormalizer))
}

func parsePiece(message []byte) (p piece, normal bool, err error) {
	fields, err := fieldsOf(message)
	if err != nil {
		return p, false, err
	}
	p.text = string(fields.last(pieceText))
	bits, _ := protowire.ConsumeFixed32(fields.last(pieceScore)) // 0 when it is absent
	p.score = math.Float32frombits(bits)
	kind, size := protowire.ConsumeVarint(fields.last(pieceKind))
	return p, size < 0 || kind == kindNormal, nil
}

// parseRules reads the normaliser's rules: the size of a trie in bytes, the trie,
// and the replacements that it points to.
func (t *Tokenizer) parseRules(normalizer []byte) error {
	const unitSize = 4
	fields, err := fieldsOf(normalizer)
	if err != nil {
		return err
	}
	rules := fields.last(normalizerRules)
	if len(rules) < unitSize {
		return nil
	}
	size := int(binary.LittleEndian.Uint32(rules))
	rules = rules[unitSize:]
	if size > len(rules) || size%unitSize != 0 {
		return errNotAModel
	}
	for unit := range slices.Chunk(rules[:size], unitSize) {
		t.trie = append(t.trie, binary.LittleEndian.Uint32(unit))
	}
	t.replacements = rules[size:]
	return nil
}

// fields holds the values of each field of a protocol buffer. A number stays encoded.
type fields map[protowire.Number][][]byte

func fieldsOf(message []byte) (fields, error) {
	found := fields{}
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, errNotAModel
		}
		value := message[protowire.SizeTag(number):size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value) // ConsumeField has checked it
		}
		found[number] = append(found[number], value)
		message = message[size:]
	}
	return found, nil
}

func (f fields) last(number protowire.Number) []byte {
	values := f[number]
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}

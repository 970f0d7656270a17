package store

import (
	"encoding/binary"
	"hash/crc32"
	"sync"
)

// Every stored value is sealed: the number of the commit that wrote it comes before
// it, and a checksum after it. The checksum covers the key and the bucket's name too,
// so it also tells which bucket an entry on a stray page is from, and the number which
// of two such entries is the later. An empty value has no versions, and so no number.

const checksumSize = 4

// Processors have an instruction for this polynomial.
var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// A tag is the checksum of a bucket's name. The bucket keeps it as its sequence, which
// shows that the name itself is whole.
type tag uint32

func tagOf(bucket string) tag { return tag(crc32.Checksum([]byte(bucket), castagnoli())) }

func checksum(key, body []byte) uint32 {
	table := castagnoli()
	return crc32.Update(crc32.Checksum(key, table), table, body)
}

func seal(t tag, key, value []byte, commit uint64) []byte {
	sealed := make([]byte, 0, binary.MaxVarintLen32+len(value)+checksumSize)
	if len(value) > 0 {
		sealed = append(binary.AppendUvarint(sealed, commit), value...)
	}
	return binary.BigEndian.AppendUint32(sealed, checksum(key, sealed)^uint32(t))
}

// sealedFor returns the tag of the bucket that an entry was sealed for. That of a
// damaged entry is no bucket's.
func sealedFor(key, sealed []byte) tag {
	end := len(sealed) - checksumSize
	if end < 0 {
		return 0
	}
	return tag(binary.BigEndian.Uint32(sealed[end:]) ^ checksum(key, sealed[:end]))
}

// unseal takes apart a value whose checksum has been found right.
func unseal(sealed []byte) (value []byte, commit uint64) {
	body := sealed[:len(sealed)-checksumSize]
	commit, size := binary.Uvarint(body)
	return body[max(size, 0):len(body):len(body)], commit
}

// isBare reports whether an entry is stored with no seal. Only the format is, so that
// every release can read it.
func isBare(bucket string, key []byte) bool { return bucket == metaBucket && string(key) == formatKey }

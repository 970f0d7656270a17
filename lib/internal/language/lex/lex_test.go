package lex

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAmongFindsOnlyWholeWords(t *testing.T) {
	const list = "an and band a d"
	for start := range len(list) {
		for end := start; end <= len(list); end++ {
			word := list[start:end]
			if strings.Contains(word, " ") {
				continue
			}
			if got, want := Among(word, list), slices.Contains(strings.Fields(list), word); got != want {
				t.Errorf("Among(%q) is %v", word, got)
			}
		}
	}
}

func TestTableAgreesWithAMapAsItGrows(t *testing.T) {
	const keys = 3000
	random := rand.New(rand.NewPCG(1, 1))
	table := NewTable[int](0)
	want := map[uint64]int{}
	for value := range keys {
		key := 1 + random.Uint64N(keys)
		table.Put(key, value)
		want[key] = value
		if other := random.Uint64N(keys); table.Get(other) != want[other] {
			t.Fatalf("key %d has %d, want %d", other, table.Get(other), want[other])
		}
	}
	if !maps.Equal(maps.Collect(table.All), want) {
		t.Error("All does not yield what was put")
	}
}

func BenchmarkTable(b *testing.B) {
	const keys = 2000
	table := NewTable[int](keys)
	plain := map[uint64]int{}
	for key := range uint64(keys) {
		table.Put(key*key+1, 1)
		plain[key*key+1] = 1
	}
	b.Run("table", func(b *testing.B) {
		for key := uint64(0); b.Loop(); key = (key + 1) % keys {
			table.Get(key*key + key%2)
		}
	})
	b.Run("map", func(b *testing.B) {
		found := 0
		for key := uint64(0); b.Loop(); key = (key + 1) % keys {
			found += plain[key*key+key%2]
		}
	})
}

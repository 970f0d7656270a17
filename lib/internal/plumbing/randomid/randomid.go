// Package randomid makes fresh ids in the forms that Grok Judge Bridge uses.
package randomid

import (
	"crypto/rand"
	"encoding/hex"
)

// Task returns an id for a batch of questions.
func Task() string { return "GJ_" + random() }

// Request returns an id for an HTTP request.
func Request() string { return "req_" + random() }

func random() string {
	var bits [16]byte
	rand.Read(bits[:])
	return hex.EncodeToString(bits[:])
}

package source

import (
	"strings"
	"testing"
)

func TestWrongURLIsNotRepeated(t *testing.T) {
	for arg, want := range map[string]string{
		"pop3://ann:hunter2@mail.example.org": "cannot read a pop3://",
		"imaps:/ann:hunter2@mail.example.org": "two slashes",
	} {
		_, err := Open(Args([]string{arg}), Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", arg, err, want)
		}
	}
}

package lines

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestReader(t *testing.T) {
	long := strings.Repeat("x", 3*bufferSize)
	for _, tt := range []struct {
		name    string
		input   string
		growing bool
		want    []string
		unread  int
	}{
		{name: "empty"},
		{name: "line ends", input: "a\r\n\nb", want: []string{"11 a", "12 ", "13 b"}},
		{name: "growing", input: "a\nbc", growing: true, want: []string{"11 a"}, unread: 2},
		{name: "at the limit", input: "abcd \r\nb\n", want: []string{"11 abcd", "12 b"}},
		{name: "too long", input: long + "end\nb\n", want: []string{"11 xxxx…xend", "12 b"}},
		{name: "just too long", input: "abcde\n", want: []string{"11 abcd…bcde"}},
		{name: "cut inside a character", input: "ab한글wxyz", want: []string{"11 ab…wxyz"}},
		{name: "a hole", input: strings.Repeat("\x00", len(long)) + "a\n", want: []string{"11 a"}},
	} {
		r := NewReader(strings.NewReader(tt.input), Options{Limit: 4, LinesBefore: 10, Growing: tt.growing})
		var got []string
		line, err := r.Next()
		for ; err == nil; line, err = r.Next() {
			shown := fmt.Sprintf("%d %s", line.Number, line.Text)
			if line.TooLong {
				shown += "…" + string(line.Tail[len(line.Tail)-4:])
			}
			got = append(got, shown)
		}
		if !errors.Is(err, io.EOF) || !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %q, %v; want %q", tt.name, got, err, tt.want)
		}
		if offset, lines := r.Position(); int(offset) != len(tt.input)-tt.unread || lines != 10+len(tt.want) {
			t.Errorf("%s: the position is byte %d, line %d", tt.name, offset, lines)
		}
	}
}

package transport

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"time"
)

// linger is how long a stream is read on after its first news, so that what was
// published together is taken together.
const linger = 100 * time.Millisecond

// Listen gets an answer that is a stream of lines. It hangs up after wait, or just after a line
// that is news, and returns the whole lines so far. With no wait it is a plain GET.
func (s Service) Listen(
	ctx context.Context, u *url.URL, header http.Header, wait time.Duration, isNews func(line []byte) bool,
) (Reply, error) {
	if wait == 0 {
		return s.Do(ctx, http.MethodGet, u, header, nil)
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	s.Patience = wait
	return s.do(ctx, http.MethodGet, u, header, nil, func(body io.Reader) (lines []byte, err error) {
		timer := time.AfterFunc(wait, hangUp)
		defer timer.Stop()
		heard := false
		for stream := bufio.NewReader(body); ; {
			line, err := stream.ReadBytes('\n')
			if err == io.EOF {
				return append(lines, line...), nil
			}
			if err != nil {
				return lines, nil // whoever hung up, the next request shows whether the server is there
			}
			lines = append(lines, line...)
			if !heard && isNews(line) {
				heard = true
				timer.Reset(linger)
			}
		}
	})
}

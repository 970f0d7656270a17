package installed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
)

// A Hub is a server with the download addresses of Hugging Face. It is reached through
// the proxy that the environment names, and is sent no token.
type Hub struct {
	// Endpoint is Hugging Face itself when empty.
	Endpoint string
	// Progress, if set, is told how many bytes of all the files have arrived.
	Progress func(done, total int64)
	// Pause follows a failed try, and doubles with each that brings nothing. The default
	// is a second.
	Pause time.Duration
}

const (
	// mostFailures in a row, without a new byte, end a download.
	mostFailures = 5
	// A connection that is silent for so many pauses is taken as broken.
	pausesOfSilence = 60
	// longestWait is the most that a server's Retry-After is granted. Hugging Face counts
	// requests in windows of five minutes.
	longestWait = 5 * time.Minute
)

func (h Hub) download(ctx context.Context, folder string, files []File) error {
	endpoint, err := url.Parse(cmp.Or(h.Endpoint, "https://huggingface.co"))
	if err != nil || endpoint.Host == "" {
		return errors.New("HF_ENDPOINT is not an address such as https://huggingface.co")
	}
	var done, total int64
	for _, file := range files {
		total += file.Size
	}
	for _, file := range files {
		t := transfer{
			file:     file,
			address:  endpoint.JoinPath(Model, "resolve", Revision, file.Name).String(),
			path:     filepath.Join(folder, file.Name),
			pause:    cmp.Or(h.Pause, time.Second),
			progress: func(int64) {},
		}
		if h.Progress != nil {
			t.progress = func(size int64) { h.Progress(done+size, total) }
		}
		if err := t.run(ctx); err != nil {
			return fmt.Errorf("downloading %s from %s: %w; "+
				"run this again to go on from there, name a mirror in HF_ENDPOINT, or use --from FOLDER",
				file.Name, endpoint.Host, err)
		}
		done += file.Size
	}
	return nil
}

// A transfer brings one file, going on from whatever part of it is at path.
type transfer struct {
	file          File
	address, path string
	pause         time.Duration
	progress      func(size int64)
}

func (t *transfer) run(ctx context.Context) error {
	resumed := t.size() > 0
	if err := t.complete(ctx); err != nil {
		return err
	}
	err := t.file.check(t.path)
	if !errors.Is(err, errWrongSum) {
		return err
	}
	if err := os.Remove(t.path); err != nil {
		return err
	}
	if resumed {
		return t.run(ctx) // what an earlier run left may have been at fault
	}
	return errWrongSum
}

func (t *transfer) size() int64 {
	info, err := os.Stat(t.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// A passingError is a failure that another try may not meet.
type passingError struct {
	error
	wait time.Duration // as the server asked, or 0
}

// complete tries until the file has its size.
func (t *transfer) complete(ctx context.Context) error {
	failures := 0
	furthest := t.size()
	for t.size() < t.file.Size {
		err := t.try(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		passing, mayPass := errors.AsType[passingError](err)
		if !mayPass {
			return err
		}
		failures++
		if t.size() > furthest {
			furthest = t.size()
			failures = 0
		}
		if failures == mostFailures {
			return err
		}
		backoff := t.pause << max(failures-1, 0)
		_ = clock.Sleep(ctx, max(backoff, min(passing.wait, longestWait))) // the loop looks at ctx
	}
	return nil
}

var errSilent = errors.New("the server has stopped sending")

// try asks for the rest of the file, and appends what comes.
func (t *transfer) try(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(pausesOfSilence*t.pause, func() { cancel(errSilent) })
	defer silence.Stop()

	body, size, err := t.request(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	out, err := os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer out.Close()

	buffer := make([]byte, 256<<10)
	for size < t.file.Size {
		n, readErr := body.Read(buffer[:min(int64(len(buffer)), t.file.Size-size)])
		if _, err := out.WriteAt(buffer[:n], size); err != nil {
			return err
		}
		size += int64(n)
		t.progress(size)
		silence.Reset(pausesOfSilence * t.pause)
		if readErr != nil && size < t.file.Size {
			return passingError{error: fmt.Errorf("it ended after %d of %d bytes: %w", size, t.file.Size, readErr)}
		}
	}
	return out.Close()
}

// request returns the file from an offset, which is 0 if the server ignores ranges.
func (t *transfer) request(ctx context.Context) (body io.ReadCloser, offset int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.address, nil)
	if err != nil {
		return nil, 0, err
	}
	offset = t.size()
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		// Not the whole error, whose address may be a signed one.
		return nil, 0, passingError{error: errors.Unwrap(err)}
	}
	status := response.StatusCode
	continues := strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset))
	switch {
	case status == http.StatusOK:
		return response.Body, 0, nil
	case status == http.StatusPartialContent && continues:
		return response.Body, offset, nil
	}
	response.Body.Close()
	err = fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // 0 for a date, or none
		return nil, 0, passingError{error: err, wait: time.Duration(seconds) * time.Second}
	}
	return nil, 0, err
}

package installed_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/encoder/encodertest"
	"github.com/judge/judge/lib/internal/encoder/installed"
)

// A hub serves the tiny model as Hugging Face does: by a redirect, and with ranges.
type hub struct {
	*testing.T
	dir    installed.Dir
	source installed.Source
	folder string

	mu     sync.Mutex
	ranges []string // of the requests for the weights
	// trouble, if set, may answer the nth of those in place of the file.
	trouble func(n int, w http.ResponseWriter, r *http.Request, file []byte) (answered bool)
}

func newHub(t *testing.T) *hub {
	t.Parallel()
	h := &hub{T: t, dir: installed.Dir(filepath.Join(t.TempDir(), "new", "models")), source: encodertest.Folder(t)}
	mux := http.NewServeMux()
	mux.HandleFunc("/mirror/"+installed.Model+"/resolve/"+installed.Revision+"/", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/cdn/"+path.Base(r.URL.Path), http.StatusFound)
	})
	mux.HandleFunc("/cdn/", h.serve)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	h.folder = h.source.Folder
	h.source.Folder = ""
	h.source.Hub = installed.Hub{Endpoint: server.URL + "/mirror/", Pause: 20 * time.Millisecond}
	return h
}

func (h *hub) serve(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	file, _ := os.ReadFile(filepath.Join(h.folder, name))
	if name == h.source.Files.Weights.Name {
		h.mu.Lock()
		h.ranges = append(h.ranges, r.Header.Get("Range"))
		n := len(h.ranges)
		h.mu.Unlock()
		if h.trouble != nil && h.trouble(n, w, r, file) {
			return
		}
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(file))
}

func (h *hub) install() {
	h.Helper()
	if err := errors.Join(h.dir.Install(h.Context(), h.source), h.dir.Check()); err != nil {
		h.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(string(h.dir), "*")); len(left) != 2 {
		h.Errorf("beside the file and its lock: %q", left)
	}
}

func (h *hub) fails(want string) {
	h.Helper()
	if err := h.dir.Install(h.Context(), h.source); err == nil || !strings.Contains(err.Error(), want) {
		h.Errorf("got %v, want %q", err, want)
	}
	if err := h.dir.Check(); !errors.Is(err, installed.ErrNotInstalled) {
		h.Errorf("after a failure: %v", err)
	}
}

func (h *hub) asked(want ...string) {
	h.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if fmt.Sprint(h.ranges) != fmt.Sprint(want) {
		h.Errorf("asked for %q, want %q", h.ranges, want)
	}
}

// sendPart promises the whole file, and sends its start.
func sendPart(w http.ResponseWriter, file []byte, size int) {
	w.Header().Set("Content-Length", fmt.Sprint(len(file)))
	_, _ = w.Write(file[:size])
	w.(http.Flusher).Flush()
}

func TestInstallDownloadsOnceAndRemoveUndoesIt(t *testing.T) {
	h := newHub(t)
	var done, total int64
	h.source.Hub.Progress = func(d, t int64) {
		done = d
		total = t
	}
	h.install()
	h.install()
	h.asked("bytes=0-")
	if want := h.source.Files.Weights.Size + h.source.Files.Vocabulary.Size; done != want || total != want {
		t.Errorf("progress ended at %d of %d, want %d", done, total, want)
	}
	if err := h.dir.Remove(t.Context()); err != nil || !errors.Is(h.dir.Check(), installed.ErrNotInstalled) {
		t.Errorf("remove: %v, then %v", err, h.dir.Check())
	}
}

func TestADownloadGoesOnAfterTrouble(t *testing.T) {
	h := newHub(t)
	h.trouble = func(n int, w http.ResponseWriter, r *http.Request, file []byte) bool {
		switch n {
		case 1:
			sendPart(w, file, 1000)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		case 3:
			w.WriteHeader(http.StatusBadGateway)
		case 4: // ignores the range, and then falls silent
			sendPart(w, file, 5000)
			<-r.Context().Done()
		}
		return n <= 4
	}
	h.install()
	h.asked("bytes=0-", "bytes=1000-", "bytes=1000-", "bytes=1000-", "bytes=5000-")
}

func TestAnInterruptedInstallIsResumed(t *testing.T) {
	for name, spoil := range map[string]bool{"sound": false, "spoilt": true} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			h.trouble = func(n int, w http.ResponseWriter, r *http.Request, file []byte) bool {
				if n == 1 {
					if spoil {
						file[9]++
					}
					sendPart(w, file, 1000)
					<-r.Context().Done()
				}
				return n == 1
			}
			ctx, interrupt := context.WithCancel(t.Context())
			first := h.source
			first.Hub.Progress = func(done, _ int64) {
				if done == first.Files.Vocabulary.Size+1000 {
					interrupt()
				}
			}
			if err := h.dir.Install(ctx, first); !errors.Is(err, context.Canceled) || h.dir.Stat() != nil {
				t.Fatalf("got %v, and the file %v", err, h.dir.Stat())
			}
			h.install()
			if spoil {
				h.asked("bytes=0-", "bytes=1000-", "bytes=0-")
			} else {
				h.asked("bytes=0-", "bytes=1000-")
			}
		})
	}
}

func TestAFailedDownloadSaysWhyAndInstallsNothing(t *testing.T) {
	for want, answer := range map[string]func(http.ResponseWriter, []byte){
		"404 Not Found":    func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusNotFound) },
		"429 Too Many":     func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusTooManyRequests) },
		"ended after 6 of": func(w http.ResponseWriter, _ []byte) { _, _ = w.Write([]byte("<html>")) },
		"SHA-256":          func(w http.ResponseWriter, file []byte) { _, _ = w.Write(append([]byte{1}, file...)) },
	} {
		t.Run(want, func(t *testing.T) {
			h := newHub(t)
			failing := true
			h.trouble = func(_ int, w http.ResponseWriter, _ *http.Request, file []byte) bool {
				h.mu.Lock()
				defer h.mu.Unlock()
				if failing {
					answer(w, file)
				}
				return failing
			}
			h.fails(want)
			h.mu.Lock()
			failing = false
			h.mu.Unlock()
			h.install()
		})
	}
}

func TestRivalsDownloadOnce(t *testing.T) {
	h := newHub(t)
	var rivals sync.WaitGroup
	for range 3 {
		rivals.Go(func() {
			if err := errors.Join(h.dir.Install(t.Context(), h.source), h.dir.Check()); err != nil {
				t.Error(err)
			}
		})
	}
	rivals.Wait()
	h.asked("bytes=0-")
}

func TestAFolderIsCheckedAndNeedsNoServer(t *testing.T) {
	h := newHub(t)
	h.source.Folder = t.TempDir()
	h.fails("the folder needs sentencepiece.bpe.model and model.safetensors")
	h.source.Folder = h.folder
	right := h.source.Files.Weights.SHA256
	h.source.Files.Weights.SHA256 = h.source.Files.Vocabulary.SHA256
	h.fails("SHA-256")
	h.source.Files.Weights.SHA256 = right
	h.install()
	h.asked()
}

func TestDamageIsFoundAndMended(t *testing.T) {
	h := newHub(t)
	h.install()
	sound, err := os.ReadFile(h.dir.Path())
	if err != nil {
		t.Fatal(err)
	}
	flipped := func(at int) []byte {
		file := bytes.Clone(sound)
		file[at] ^= 1
		return file
	}
	for i, file := range [][]byte{nil, make([]byte, 8), sound[:len(sound)/2], flipped(0), flipped(len(sound) / 2), flipped(len(sound) - 5)} {
		if err := os.WriteFile(h.dir.Path(), file, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := h.dir.Check(); err == nil || !strings.Contains(err.Error(), "run `judge-classify encoder install`") {
			t.Errorf("damage %d: %v", i, err)
		}
	}
	h.install()
}

package route

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// The linker keeps an embedded file as soon as anything reachable names it, so
// only the built program can show that the weights are gone.
func TestProgramCarriesNoWeightsOrModelSDK(t *testing.T) {
	path := filepath.Join(t.TempDir(), "judge-route")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", path, "./cmd/judge-route")
	build.Dir = testenv.Path()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"local/weights/en.bin", "local/weights/ko.bin", "internal/encoder/weights/adapter.safetensors"} {
		weights, err := os.ReadFile(testenv.Path("lib", name))
		if err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(program, weights) {
			t.Errorf("judge-route carries %s", name)
		}
	}
	for _, sdk := range []string{"anthropic-sdk-go", "modelcontextprotocol/go-sdk"} {
		if bytes.Contains(program, []byte(sdk)) {
			t.Errorf("judge-route links %s", sdk)
		}
	}
}

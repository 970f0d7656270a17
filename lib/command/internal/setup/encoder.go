package setup

import (
	"fmt"

	"github.com/judge/judge/lib/internal/encoder/installed"
)

// offerEncoder goes on after a download that fails, since judge works without it.
func (w *wizard) offerEncoder() error {
	dir, err := installed.DefaultDir()
	isInstalled := err == nil && dir.Stat() != nil
	setting := w.draft.Config().Encoder
	isOff := setting != nil && !*setting
	isOffered := w.asks && !w.has("encoder") && !isInstalled && !isOff
	if !isOffered && !w.s.Flags.Bool("encoder") {
		return nil
	}
	w.screen.Heading("Encoder")
	w.screen.Say("The encoder judges better, and in seven languages, on this machine. " +
		"It is a download of 475 MB from Hugging Face, of which 146 MB are kept.")
	agreed, err := w.agrees("encoder", "Install it?", false)
	if err != nil || !agreed {
		return err
	}
	err = w.runClassify("encoder", "install", "--config", w.draft.Path, "--format", "text")
	if err != nil && !w.wasStopped(err) {
		w.s.Fail(fmt.Errorf("the encoder is not installed (%w); judge-classify encoder install tries again", err))
		return nil
	}
	return err
}

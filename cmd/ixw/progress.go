package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// newProgressBar returns a bar that shows only on a terminal, and leaves no trace when finished.
func (a *app) newProgressBar(description string, total int) *progressbar.ProgressBar {
	screen := io.Discard
	if file, isFile := a.stderr.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		screen = file
	}
	return progressbar.NewOptions(max(total, 1), progressbar.OptionSetWriter(screen), progressbar.OptionSetDescription(description),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish())
}

// Package demo embeds the example runs that "ixw serve --demo" shows.
package demo

import (
	"embed"
	"io/fs"
	"testing/fstest"
)

// ImageBump is the run to look at first.
const ImageBump = "34429032159"

// The merge is left out, so that the image bump is still up for review.
//
//go:embed scenarios/image-bump scenarios/extended-sweep scenarios/revert scenarios/regression scenarios/disagg-sign-off
var scenarios embed.FS

// Runs returns a folder of run folders.
func Runs() fs.FS {
	files := fstest.MapFS{}
	// Embedded files can always be read.
	_ = fs.WalkDir(scenarios, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			data, _ := scenarios.ReadFile(path)
			files[path] = &fstest.MapFile{Data: data}
		}
		return nil
	})
	for _, run := range agenticRuns {
		run.addTo(files)
	}
	return files
}

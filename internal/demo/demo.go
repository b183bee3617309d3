// Package demo embeds the example runs that "ixw serve --demo" shows.
package demo

import (
	"embed"
	"encoding/json"
	"io/fs"
	"testing/fstest"
	"time"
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
		run.addTo(folders(files))
	}
	for number := range sweeps {
		addSweep(folders(files), number)
	}
	return files
}

type (
	folders fstest.MapFS
	object  = map[string]any
)

// addRun begins the folder of a synthetic run, and returns what adds a file to it.
func (f folders) addRun(id, name, event, branch string, created time.Time) (add func(path, text string)) {
	add = func(path, text string) { f["scenarios/synthetic/"+id+"-1/"+path] = &fstest.MapFile{Data: []byte(text)} }
	add("run.json", asJSON(object{"id": json.Number(id), "run_attempt": 1, "name": name, "path": ".github/workflows/run-sweep.yml",
		"event": event, "head_branch": branch, "status": "completed", "conclusion": "success", "created_at": created, "run_started_at": created}))
	return add
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // text, finite numbers and times
	return string(text) + "\n"
}

package main

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// logEvery is how often long work says that it is alive, where there is no terminal for a bar.
const logEvery = 10 * time.Second

// A stageProgress shows the progress of work in stages.
type stageProgress struct {
	*app
	bar      *progressbar.ProgressBar
	loggedAt time.Time
}

func (p *stageProgress) step(stage string, done, total int) {
	if done == 1 {
		p.finish()
		p.bar, p.loggedAt = p.newProgressBar(stage, total), time.Now()
	}
	_ = p.bar.Set(done)
	if time.Since(p.loggedAt) >= logEvery && !isTerminal(p.stderr) {
		p.loggedAt = time.Now()
		p.logf("%s: %d of %d", stage, done, total)
	}
}

func (p *stageProgress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}

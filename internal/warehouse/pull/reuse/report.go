package reuse

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"
)

var sourceLink = regexp.MustCompile(`\[Benchmark source run\]\([^)\s]*/actions/runs/([0-9]{1,16})\b`)

// A Report is what the producer's bot posts after a publication. RunID is 0 if there is none.
type Report struct {
	RunID int64
	At    time.Time // when it was last written
}

// Report returns the report about a merge run on a pull request.
func (f Finder) Report(ctx context.Context, mergeID int64, pr int) (Report, error) {
	comments, err := f.GitHub.Comments(ctx, pr)
	return reportIn(comments, mergeID), err
}

func reportIn(comments []*gogithub.IssueComment, mergeID int64) (report Report) {
	marker := fmt.Sprintf("<!-- ingest-results-report merge-run=%d -->", mergeID)
	for _, c := range comments {
		link := sourceLink.FindStringSubmatch(c.GetBody())
		if link == nil || c.GetUser().GetLogin() != "github-actions[bot]" || !strings.Contains(c.GetBody(), marker) {
			continue
		}
		report.RunID, _ = strconv.ParseInt(link[1], 10, 64)
		report.At = c.GetCreatedAt().Time
		if edited := c.GetUpdatedAt(); edited.After(report.At) {
			report.At = edited.Time
		}
	}
	return report
}

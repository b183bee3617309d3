package v1

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/server"
	"github.com/inferencex/ixw/internal/server/replies"
	"github.com/inferencex/ixw/internal/store"
)

const (
	releaseMemory  = time.Hour
	refusalMemory  = time.Minute
	releaseTimeout = 20 * time.Second
	maxCommits     = 25 // of each framework, since each costs a request
)

// releases remembers GitHub's answers, so that readers cannot spend its rate limit.
type releases struct {
	server.Services

	mu    sync.Mutex
	body  []byte
	until time.Time
}

func (r *releases) serve(c echo.Context) error {
	body, err := r.current(c.Request().Context())
	if err != nil {
		return err
	}
	return replies.Stream(c, jsonHeader, string(body), func(w io.Writer) error { _, err := w.Write(body); return err })
}

func (r *releases) current(ctx context.Context) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().Before(r.until) {
		return r.body, nil
	}
	// Other readers are waiting for the answer, so the first one's leaving must not end the request.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	var images []string
	err := r.Cache.Read(ctx, func(s *store.Snapshot) (err error) { images, err = s.PublishedImages(ctx); return err })
	if err != nil {
		return nil, err
	}
	found, memory := map[string]*domain.Release{}, releaseMemory
	for framework, repo := range domain.EngineRepos {
		if found[framework] = nil; r.GitHub == nil {
			continue
		}
		if found[framework], err = r.GitHub.NewestRelease(ctx, repo, commitsIn(images, framework)); err != nil {
			slog.WarnContext(ctx, "asking for the newest release failed", "repo", repo, "error", err)
			memory = refusalMemory
		}
	}
	r.body, err = json.Marshal(found)
	r.until = time.Now().Add(memory)
	return r.body, err
}

// commitInTag finds the commit at the end of a nightly image's tag.
var commitInTag = regexp.MustCompile(`:(?:[\w.-]*[-_.]g?)?([0-9a-f]{7,40})$`)

// commitsIn returns the first commits that a framework's images name. Digits alone are more likely a day.
func commitsIn(images []string, framework string) (commits []string) {
	for _, image := range images {
		image, _, _ = strings.Cut(image, "@")
		match := commitInTag.FindStringSubmatch(image)
		if match != nil && strings.Contains(image, framework) && !allDigits(match[1]) && !slices.Contains(commits, match[1]) && len(commits) < maxCommits {
			commits = append(commits, match[1])
		}
	}
	return commits
}

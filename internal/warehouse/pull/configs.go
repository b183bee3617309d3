package pull

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
)

// Where the producer's repository has kept its files, newest first.
var (
	masterFolders  = []string{"inferencex-e2e/configs", "configs", ".github/configs"}
	masterFiles    = []string{"amd-master.yaml", "nvidia-master.yaml"}
	thresholdFiles = []string{"inferencex-e2e/infx/evals/thresholds.yaml", "utils/evals/thresholds.yaml", "utils/evals/thresholds.json"}

	commitID = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

// fetchConfigs adds the master files and thresholds at the run's commit.
func (p *pull) fetchConfigs(ctx context.Context) error {
	sha := p.latest().HeadSHA
	hasRows := slices.ContainsFunc(p.decodedArtifacts(), func(a *decode.Artifact) bool { return len(a.Rows) > 0 && !decode.IsLost(a.Artifact) })
	if !commitID.MatchString(sha) || !hasRows && !p.latest().OfficialByItself() {
		return nil
	}
	configs, err := p.once(ctx, "commit/"+sha, func() ([]domain.Artifact, error) { return p.downloadConfigs(ctx, sha) })
	// The results expire and the files do not, so a token without that permission must not cost the results.
	if refusal, found := errors.AsType[*domain.UpstreamError](err); found && refusal.Status == http.StatusForbidden {
		p.outcome.Warnings = append(p.outcome.Warnings, fmt.Sprintf("run %d: stored without its master files and thresholds: %v", p.runID, err))
		return nil
	}
	for _, attempt := range p.attempts {
		attempt.extra = append(attempt.extra, configs...)
	}
	return err
}

func (p *pull) downloadConfigs(ctx context.Context, sha string) ([]domain.Artifact, error) {
	var candidates [][]string
	for _, dir := range masterFolders {
		candidates = append(candidates, []string{path.Join(dir, masterFiles[0]), path.Join(dir, masterFiles[1])})
	}
	files, err := p.firstPresent(ctx, sha, candidates)
	if err != nil {
		return nil, err
	}
	thresholds, err := p.firstPresent(ctx, sha, slices.Collect(slices.Chunk(thresholdFiles, 1)))
	if files = append(files, thresholds...); err != nil || len(files) == 0 {
		return nil, err
	}
	return []domain.Artifact{{Name: decode.ConfigsFolder, Files: files}}, nil
}

// firstPresent returns the files of the first group that has any.
func (p *pull) firstPresent(ctx context.Context, sha string, groups [][]string) (files []domain.File, err error) {
	for _, group := range groups {
		for _, file := range group {
			content, err := p.api.File(ctx, file, sha)
			if err != nil {
				return nil, err
			}
			if content != nil {
				files = append(files, domain.NewFile(path.Base(file), content))
			}
		}
		if len(files) > 0 {
			break
		}
	}
	return files, nil
}

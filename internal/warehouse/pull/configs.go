package pull

import (
	"context"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// Where the producer's repository has kept its files, newest first.
var (
	masterFolders  = []string{"inferencex-e2e/configs", "configs", ".github/configs"}
	thresholdFiles = []string{"inferencex-e2e/infx/evals/thresholds.yaml", "infx/evals/thresholds.yaml", "utils/evals/thresholds.yaml", "utils/evals/thresholds.json"}
)

var (
	commitID      = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	commitInTitle = regexp.MustCompile(`\b[0-9a-f]{40}\b`)
)

// fetchConfigs adds the master files and thresholds at the commit that the run tested.
func (p *pull) fetchConfigs(ctx context.Context) error {
	sha := p.testedCommit()
	hasRows := slices.ContainsFunc(p.decodedArtifacts(), func(a *decode.Artifact) bool { return len(a.Rows) > 0 && !decode.IsLost(a.Artifact) })
	if !commitID.MatchString(sha) || !hasRows && !p.latest().OfficialByItself() {
		return nil
	}
	configs, err := p.once(ctx, "configs/"+sha, func() ([]domain.Artifact, error) { return p.downloadConfigs(ctx, sha) })
	// The results expire and the files do not, so a token without that permission must not cost the results.
	if github.StatusOf(err) == http.StatusForbidden {
		p.warnf("stored without its master files and thresholds: %v", err)
		return nil
	}
	for _, attempt := range p.attempts {
		attempt.extra = append(attempt.extra, configs...)
	}
	return err
}

// testedCommit is not always the run's own. A manual test, such as an outside contributor's sweep, starts
// on main and takes its commit from an input. GitHub does not show inputs, but the changelog or the title may.
func (p *pull) testedCommit() string {
	run := p.latest()
	if run.WorkflowFile() != domain.ManualWorkflow {
		return run.HeadSHA
	}
	for _, a := range p.decodedArtifacts() {
		if a.Changelog != nil && commitID.MatchString(a.Changelog.HeadRef) {
			return a.Changelog.HeadRef
		}
	}
	if named := commitInTitle.FindAllString(run.Name, -1); len(named) == 1 {
		return named[0]
	}
	return run.HeadSHA
}

func (p *pull) downloadConfigs(ctx context.Context, sha string) ([]domain.Artifact, error) {
	masters, err := masterFiles(ctx, p.api, sha)
	if err != nil {
		return nil, err
	}
	if err := limits.ConfigFiles.Check(len(masters) + 1); err != nil {
		p.warnf("stored without its master files: %v", err)
		masters = nil
	}
	var files []domain.File
	for _, file := range slices.Concat(masters, thresholdFiles) {
		content, err := p.api.File(ctx, file, sha)
		if err != nil {
			return nil, err
		}
		if content == nil {
			continue
		}
		files = append(files, domain.NewFile(path.Base(file), content))
		if slices.Contains(thresholdFiles, file) {
			break
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	slices.SortFunc(files, func(a, b domain.File) int { return strings.Compare(a.Path, b.Path) })
	return []domain.Artifact{{Name: decode.ConfigsFolder, Files: files}}, nil
}

// masterFiles returns the paths of the master files in the first folder that has any. Each vendor has one.
func masterFiles(ctx context.Context, api *github.Client, sha string) (files []string, err error) {
	for _, folder := range masterFolders {
		names, err := api.FilesIn(ctx, folder, sha)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if masterName.MatchString(name) {
				files = append(files, path.Join(folder, name))
			}
		}
		if len(files) > 0 {
			break
		}
	}
	return files, nil
}

var masterName = regexp.MustCompile(`^\w[\w.-]*-master\.ya?ml$`)

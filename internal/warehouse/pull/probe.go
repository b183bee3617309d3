package pull

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
	"github.com/inferencex/ixw/internal/warehouse/pull/registry"
)

// The results of a Probe.
const (
	OK = "ok"
	// Warn means that ixw works with a stated loss, or that there was nothing to try with.
	Warn = "warn"
	Fail = "fail"
)

// A Probe is one thing that was tried, and what to change if it did not work.
type Probe struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Probe tries each thing that pulls need, and with comments what those need too. It changes nothing, and does not use the store.
func (g *Source) Probe(ctx context.Context, comments bool) []Probe {
	p := &prober{Source: g, api: g.client.With(polling)}
	if p.repository(ctx) {
		p.runs(ctx)
		p.download(ctx)
		p.contents(ctx)
		p.pullRequests(ctx, comments)
	}
	for _, host := range g.registries {
		p.registry(ctx, host)
	}
	return p.probes
}

type prober struct {
	*Source
	api    *github.Client
	probes []Probe
}

func (p *prober) add(name, result, detail, fix string) {
	p.probes = append(p.probes, Probe{Name: name, Result: result, Detail: detail, Fix: fix})
}

// failed gives the fix for a refusal only where GitHub has refused.
func (p *prober) failed(name string, err error, fixForRefusal string) {
	fix := fixForRefusal
	switch status := github.StatusOf(err); {
	case !retryTime(err).IsZero():
		fix = "Wait for the rate limit, and try again."
	case status == 0 || status >= http.StatusInternalServerError:
		fix = "Check GITHUB_API_URL and this machine's way to it, and try again."
	}
	p.add(name, Fail, err.Error(), fix)
}

func (p *prober) grant(permission string) string {
	return fmt.Sprintf("Give %s the permission %s.", p.client.Credential(), permission)
}

func (p *prober) repository(ctx context.Context) (reached bool) {
	const name = "repository"
	repo, err := p.api.Repository(ctx)
	detail := fmt.Sprintf("%s has id %d, and %s may read it", repo.Name, repo.ID, p.client.Credential())
	switch {
	case github.StatusOf(err) == http.StatusUnauthorized:
		p.failed(name, err, "Mend the credentials: GitHub does not accept them.")
	case err != nil:
		p.failed(name, err, fmt.Sprintf("Check IXW_REPO, and give %s access to %s.", p.client.Credential(), p.repo))
	case !strings.EqualFold(repo.Name, p.repo):
		p.add(name, Warn, detail, fmt.Sprintf("It has been renamed, which costs a request more each time. Set IXW_REPO=%s.", repo.Name))
	default:
		p.add(name, OK, detail, "")
	}
	return err == nil
}

func (p *prober) runs(ctx context.Context) {
	const name = "runs"
	page, err := p.api.Runs(ctx, github.RunQuery{Workflow: domain.SweepWorkflow}, 1, "")
	if err != nil {
		p.failed(name, err, p.grant("Actions: read")+" IXW_REPO must have the workflow "+domain.SweepWorkflow+".")
		return
	}
	p.add(name, OK, fmt.Sprintf("runs of %s listed: %d", domain.SweepWorkflow, page.Total), "")
}

func (p *prober) download(ctx context.Context) {
	const name = "artifact download"
	fix := p.grant("Actions: read") + " A classic token needs the scope public_repo, or repo for a private repository."
	artifacts, err := p.api.NewestArtifacts(ctx)
	if err != nil {
		p.failed(name, err, fix)
		return
	}
	artifacts = slices.DeleteFunc(artifacts, func(a github.Artifact) bool { return a.Expired })
	if len(artifacts) == 0 {
		p.add(name, Warn, "not tried: the repository has no artifact", "Try again after a run.")
		return
	}
	smallest := slices.MinFunc(artifacts, func(a, b github.Artifact) int { return cmp.Compare(a.Size, b.Size) })
	err = p.api.Download(ctx, smallest, limits.Download, func(io.ReaderAt, int64) {})
	switch {
	case err == nil:
		p.add(name, OK, fmt.Sprintf("%s, %d bytes", smallest.Name, smallest.Size), "")
	case github.StatusOf(err) == 0 && retryTime(err).IsZero():
		p.add(name, Fail, err.Error(), "Downloads come from another host than the API. Let this machine reach it, and write to its temporary folder.")
	default:
		p.failed(name, err, fix)
	}
}

func (p *prober) contents(ctx context.Context) {
	const name = "master files"
	files, err := masterFiles(ctx, p.api, "")
	switch {
	case err != nil:
		p.failed(name, err, p.grant("Contents: read"))
	case len(files) == 0:
		p.add(name, Warn, "none in "+strings.Join(masterFolders, ", "), "Check IXW_REPO. Without them, config keys are derived from the rows.")
	default:
		p.add(name, OK, fmt.Sprintf("%d in %s", len(files), path.Dir(files[0])), "")
	}
}

func (p *prober) pullRequests(ctx context.Context, comments bool) {
	const name = "pull requests"
	pr, err := p.api.NewestPullRequest(ctx)
	if err == nil && pr == nil {
		p.add(name, Warn, "there is none, so comments and their authors' permissions were not tried", "Try again once there is one.")
		return
	}
	if err == nil {
		_, err = p.api.Comments(ctx, pr.GetNumber())
	}
	if err != nil {
		p.failed(name, err, p.grant("Pull requests: read"))
		return
	}
	p.add(name, OK, fmt.Sprint("read the comments of pull request ", pr.GetNumber()), "")
	p.writePermission(ctx, pr.GetUser().GetLogin())
	if comments {
		p.comment(ctx, pr.GetNumber())
	}
}

func (p *prober) writePermission(ctx context.Context, login string) {
	const name = "who may write"
	_, err := p.api.MayWrite(ctx, login)
	switch status := github.StatusOf(err); {
	case err == nil:
		p.add(name, OK, "GitHub told the permission of "+login, "")
	case status == http.StatusForbidden || status == http.StatusNotFound:
		p.add(name, Warn, err.Error(), "Use a GitHub App, or the token of someone with write access. Until then a reuse command of a private member can be passed over.")
	default:
		p.failed(name, err, p.grant("Metadata: read"))
	}
}

// comment sends an empty comment. GitHub refuses that as invalid only after it has checked the permission.
func (p *prober) comment(ctx context.Context, pr int) {
	const name = "commenting"
	_, err := p.api.CreateComment(ctx, pr, "")
	if err != nil && !github.IsUnprocessable(err) {
		p.failed(name, err, p.grant("Pull requests: write"))
		return
	}
	p.add(name, OK, "permitted; nothing was posted", "")
}

func (p *prober) registry(ctx context.Context, host string) {
	ctx, cancel := context.WithTimeout(ctx, digestTimeout)
	defer cancel()
	if err := registry.Ping(ctx, host); err != nil {
		p.add("registry "+host, Fail, fmt.Sprintf("%.300s", err), "Let this machine reach it, or leave it out of IXW_REGISTRIES. Until then its images get no digest.")
		return
	}
	p.add("registry "+host, OK, "it answers", "")
}

package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
	"github.com/inferencex/ixw/internal/warehouse/pull"
	client "github.com/inferencex/ixw/internal/warehouse/pull/github"
)

func TestAGitHubAppPullsAndComments(t *testing.T) {
	w, github := connected(t)
	key := github.InstallApp(time.Hour)
	github.Add(sweepOfPR(2, "2026-09-02"))
	github.SetPullRequest(pullRequestOf(2))
	w.env = append(w.env, "GITHUB_TOKEN=", "GITHUB_APP_ID="+githubtest.AppID, "GITHUB_APP_PRIVATE_KEY="+strings.ReplaceAll(key, "\n", `\n`))
	contains(t, w.ixw("comment", "2"), "Comment posted")
	if tokens := github.Requests("/access_tokens"); tokens > 2 { // one to pull, and one to comment
		t.Errorf("%d tokens were asked for", tokens)
	}

	w.env = append(w.env, "GITHUB_APP_PRIVATE_KEY=", "GITHUB_APP_PRIVATE_KEY_FILE="+Files{"app.pem": key}.Write(t)+"/app.pem")
	contains(t, w.ixw("comment", "2"), "Comment unchanged")

	w.env = append(w.env, "GITHUB_APP_ID=99")
	said, _ := w.exits(1, "doctor")
	contains(t, said, "GitHub App 99 got no token: 401", "check GITHUB_APP_ID")
}

func TestAnAppsTokenIsRenewedAndARefusalLosesNoRun(t *testing.T) {
	w, github := connected(t)
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	app := client.App{ID: 1234, PrivateKey: []byte(github.InstallApp(time.Hour))}
	pullAs := func(app client.App) func() error {
		source, err := pull.New(w.store, pull.Options{App: &app, APIURL: github.URL, Registries: "none"})
		if err != nil {
			t.Fatal(err)
		}
		return func() error { return source.Pull(t.Context(), 1, domain.PullOptions{}).Err }
	}

	again := pullAs(app)
	first := again()
	github.RevokeAppTokens()
	if revoked, renewed := again(), again(); first != nil || revoked == nil || renewed != nil {
		t.Errorf("before a revocation: %v; after it: %v; at the next try: %v", first, revoked, renewed)
	}

	app.PrivateKey = []byte(github.InstallApp(30 * time.Second)) // so near its end that each request renews it
	before := github.Requests("/access_tokens")
	if err := pullAs(app)(); err != nil || github.Requests("/access_tokens")-before < 2 {
		t.Errorf("an expiring token was not renewed: %v", err)
	}

	app.InstallationID = 1
	if err := pullAs(app)(); err == nil || domain.IsFinal(err) {
		t.Errorf("an unknown installation gives %v, want an error that is tried again", err)
	}
}

func TestTheDoctorSaysWhatToChange(t *testing.T) {
	w, github := connected(t)
	host, _, _ := testRegistry(t)
	w.env = append(w.env, "IXW_REGISTRIES="+host)
	github.Add(sweepOfPR(2, "2026-09-02"))
	github.SetPullRequest(pullRequestOf(2))
	github.SetFiles("main", Files{"configs/amd-master.yaml": "{}"})
	github.SetRole(githubtest.Author, "read")
	healthy := w.parse(w.ixw("doctor", "--comment", "--json"))
	healthy.each("name").are("database", "repository", "runs", "artifact download", "master files", "pull requests", "who may write", "commenting", "registry "+host)
	healthy.each("result").is(slices.Repeat([]any{"ok"}, 9))
	commentsOn(t, github, 2, 0)

	limited := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusTooManyRequests) }))
	t.Cleanup(limited.Close)
	w.env = append(w.env, "IXW_REGISTRIES="+strings.TrimPrefix(limited.URL, "http://"), "DATABASE_URL=not a URL")
	github.Forbid("/zip", "/contents/", "/permission", "POST ")
	said, _ := w.exits(1, "doctor", "--comment")
	contains(t, said, "Set DATABASE_URL", "scope public_repo", "Contents: read", "can be passed over", "Pull requests: write", "out of IXW_REGISTRIES")

	asked := github.Requests("")
	w.env = append(w.env, "GITHUB_TOKEN=", "DATABASE_URL="+w.databaseURL)
	w.parse(w.ixw("doctor", "--json")).each("result").are("ok", "warn")
	if github.Requests("") != asked {
		t.Error("GitHub was asked without credentials")
	}
}

package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gogithub "github.com/google/go-github/v62/github"

	"github.com/inferencex/ixw/internal/domain"
)

// An App is a GitHub App that is installed on the repository.
type App struct {
	ID         int64
	PrivateKey []byte // PEM
	// InstallationID is looked up if it is 0.
	InstallationID int64
}

// An installation signs requests with an app's token, which ghinstallation renews each hour.
type installation struct {
	App
	next http.RoundTripper
	base *url.URL
	repo string

	mu     sync.Mutex
	tokens *ghinstallation.Transport // nil until the first request, and after a refusal
}

func newInstallation(next http.RoundTripper, app App, base *url.URL, repo string) (*installation, error) {
	i := &installation{App: app, next: next, base: base, repo: repo}
	_, err := i.signer()
	return i, err
}

func (i *installation) signer() (*ghinstallation.AppsTransport, error) {
	signer, err := ghinstallation.NewAppsTransport(i.next, i.ID, i.PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("the GitHub App's private key is not the text of its .pem file: %w", err)
	}
	signer.BaseURL = strings.TrimSuffix(i.base.String(), "/")
	return signer, nil
}

func (i *installation) RoundTrip(request *http.Request) (*http.Response, error) {
	tokens, err := i.connect(request.Context())
	if err != nil {
		return nil, err
	}
	response, err := tokens.RoundTrip(request)
	if refusal, found := errors.AsType[*ghinstallation.HTTPError](err); found && refusal.Response != nil {
		_ = refusal.Response.Body.Close()
		i.disconnect()
		return nil, i.refused(refusal.Response.StatusCode)
	}
	if err == nil && response.StatusCode == http.StatusUnauthorized { // The token was revoked, or the app installed anew.
		i.disconnect()
	}
	return response, err
}

func (i *installation) connect(ctx context.Context) (*ghinstallation.Transport, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.tokens != nil {
		return i.tokens, nil
	}
	signer, err := i.signer()
	if err != nil {
		return nil, err
	}
	var found *gogithub.Installation
	if i.InstallationID == 0 {
		api := gogithub.NewClient(&http.Client{Transport: signer, CheckRedirect: followRenaming})
		api.BaseURL = i.base
		owner, name, _ := strings.Cut(i.repo, "/")
		found, _, err = api.Apps.FindRepositoryInstallation(ctx, owner, name)
	}
	if refusal, isRefusal := errors.AsType[*gogithub.ErrorResponse](err); isRefusal {
		return nil, i.refused(refusal.Response.StatusCode)
	}
	if err != nil {
		return nil, err
	}
	i.tokens = ghinstallation.NewFromAppsTransport(signer, cmp.Or(i.InstallationID, found.GetID()))
	return i.tokens, nil
}

func (i *installation) disconnect() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.tokens = nil
}

// refused never passes on a 404, which callers would take to mean that a run or an artifact is gone.
func (i *installation) refused(status int) error {
	text := fmt.Sprintf("GitHub App %d got no token: %s", i.ID, statusText(status))
	switch {
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return errors.New(text) // It may pass, like a cut connection.
	case status == http.StatusNotFound:
		text += "; install it on " + i.repo + ", and check GITHUB_APP_ID and GITHUB_APP_INSTALLATION_ID"
	default:
		text += "; check GITHUB_APP_ID, its private key and this machine's clock"
	}
	return &domain.UpstreamError{Status: http.StatusUnauthorized, Text: text}
}

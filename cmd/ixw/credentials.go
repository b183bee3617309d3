package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse/pull"
	"github.com/inferencex/ixw/internal/warehouse/pull/github"
)

// setting drops the newline with which a secret from a file often ends.
func (a *app) setting(name string) string { return strings.TrimSpace(a.getenv(name)) }

func (a *app) usesGitHubApp() bool {
	return a.setting("GITHUB_APP_ID")+a.setting("GITHUB_APP_PRIVATE_KEY")+a.setting("GITHUB_APP_PRIVATE_KEY_FILE") != ""
}

// usesGitHub is false for the demo, whose runs are not GitHub's to refresh.
func (a *app) usesGitHub() bool {
	return !a.demo && (a.setting("GITHUB_TOKEN") != "" || a.usesGitHubApp())
}

// needGitHub fails before any database is opened.
func (a *app) needGitHub() error {
	switch {
	case a.demo:
		return errors.New("the demo's database takes no runs from GitHub")
	case !a.usesGitHub():
		a.working = true
		return domain.ErrNoToken
	}
	return nil
}

func (a *app) github(s *store.Store) (*pull.Source, error) {
	options := pull.Options{Token: a.setting("GITHUB_TOKEN"), APIURL: a.getenv("GITHUB_API_URL"),
		Repo: a.getenv("IXW_REPO"), Registries: a.getenv("IXW_REGISTRIES")}
	if a.usesGitHubApp() {
		app, err := a.githubApp()
		if err != nil {
			return nil, err
		}
		options.App = &app
	}
	return pull.New(s, options)
}

func (a *app) githubApp() (app github.App, err error) {
	if app.ID, err = a.idSetting("GITHUB_APP_ID"); err != nil {
		return app, err
	}
	if a.setting("GITHUB_APP_INSTALLATION_ID") != "" {
		if app.InstallationID, err = a.idSetting("GITHUB_APP_INSTALLATION_ID"); err != nil {
			return app, err
		}
	}
	key, file := a.setting("GITHUB_APP_PRIVATE_KEY"), a.setting("GITHUB_APP_PRIVATE_KEY_FILE")
	switch {
	case (key == "") == (file == ""):
		return app, errors.New("a GitHub App needs one of GITHUB_APP_PRIVATE_KEY and GITHUB_APP_PRIVATE_KEY_FILE")
	case key != "":
		app.PrivateKey = []byte(strings.ReplaceAll(key, `\n`, "\n")) // as it is written on one line
	case strings.Contains(file, "PRIVATE KEY"): // The error of opening it would show the key.
		return app, errors.New("GITHUB_APP_PRIVATE_KEY_FILE holds a key, which belongs in GITHUB_APP_PRIVATE_KEY")
	default:
		if app.PrivateKey, err = os.ReadFile(file); err != nil {
			return app, fmt.Errorf("GITHUB_APP_PRIVATE_KEY_FILE: %w", err)
		}
	}
	return app, nil
}

func (a *app) idSetting(name string) (int64, error) {
	id, err := strconv.ParseInt(a.setting(name), 10, 64)
	if err != nil || id <= 0 {
		return 0, fmt.Errorf("%s must be a number, as GitHub shows it", name)
	}
	return id, nil
}

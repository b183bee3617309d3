package logs

import (
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// shortestSecret keeps a password such as "ixw" from masking ordinary words, which would give it away.
const shortestSecret = 9

// Secrets are the texts that must not be shown.
//
// No code means to log one. This is for what others send: a token in a URL, or an error that echoes a header.
type Secrets []string

// SecretsIn returns the tokens and database passwords among ixw's settings.
func SecretsIn(getenv func(string) string) Secrets {
	var secrets Secrets
	add := func(secret string) {
		if secret = strings.TrimSpace(secret); len(secret) >= shortestSecret {
			secrets = append(secrets, secret, url.QueryEscape(secret), url.PathEscape(secret))
		}
	}
	for _, name := range []string{"GITHUB_TOKEN", "GITHUB_APP_PRIVATE_KEY", "IXW_ADMIN_TOKEN", "IXW_READ_TOKEN", "IXW_WEBHOOK_SECRET",
		"IXW_ALERT_WEBHOOK", "IXW_ALERT_SECRET", "PGPASSWORD"} {
		add(getenv(name))
	}
	for _, name := range []string{"DATABASE_URL", "IXW_READ_DATABASE_URL"} {
		if config, err := pgconn.ParseConfig(getenv(name)); err == nil {
			add(config.Password)
		}
	}
	return secrets
}

// Mask replaces each secret in text.
func (s Secrets) Mask(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return text
}

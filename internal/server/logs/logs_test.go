package logs

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestALineHasItsRequestsIDAndNoSecret(t *testing.T) {
	settings := map[string]string{
		"IXW_ADMIN_TOKEN":       `"quoted"hunter2` + "\n",
		"DATABASE_URL":          "postgres://ixw:p%40ss-hunter2@127.0.0.1/ixw",
		"IXW_READ_DATABASE_URL": "host=127.0.0.1 password=postgres",
	}
	secrets := SecretsIn(func(name string) string { return settings[name] })
	for _, format := range []string{Text, JSON} {
		var log strings.Builder
		New(&log, format, secrets).With("url", settings["DATABASE_URL"]).ErrorContext(context.WithValue(t.Context(), RequestIDKey{}, "id-7"),
			`sent "quoted"hunter2`, "error", errors.New("postgres refused p@ss-hunter2"))

		line := log.String()
		if strings.Contains(line, "hunter2") || !strings.Contains(line, "postgres refused [secret]") || !strings.Contains(line, "id-7") {
			t.Errorf("as %s the line is %s", format, line)
		}
	}
}

package traffic

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/inferencex/ixw/api/internal/admin"
	"github.com/inferencex/ixw/api/internal/monitor"
)

// webhookRoute checks a signature of its own, since GitHub can send no token.
const webhookRoute = "/api/v2/webhooks/github"

// Readers are the tokens that may read. With no Read token, everyone may.
type Readers struct {
	Read, Admin admin.Token
}

func (r Readers) arePrivate() bool { return r.Read != "" }

// admit stands before every route and before the cache, so a new route is private unless it is named here.
func (r Readers) admit(c echo.Context) error {
	request := c.Request()
	isDelivery := c.Path() == webhookRoute && request.Method == http.MethodPost
	if !r.arePrivate() || isDelivery || monitor.IsProbe(c.Path()) {
		return nil
	}
	secret := secretOf(request)
	if r.Read.Is(secret) || r.Admin.Is(secret) {
		return nil
	}
	header := c.Response().Header()
	header.Add("WWW-Authenticate", `Basic realm="ixw", charset="UTF-8"`)
	header.Add("WWW-Authenticate", `Bearer realm="ixw"`)
	return echo.NewHTTPError(http.StatusUnauthorized,
		"This warehouse is private: send its IXW_READ_TOKEN as a bearer token, or as the password with any user name")
}

// secretOf takes Basic's password or, where that is left empty, its user name.
func secretOf(r *http.Request) string {
	if user, password, isBasic := r.BasicAuth(); isBasic {
		return cmp.Or(password, user)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// keepFromSharedCaches marks a reply as private, whatever its route has said.
func keepFromSharedCaches(header http.Header) {
	directives := []string{"private"}
	for directive := range strings.SplitSeq(header.Get("Cache-Control"), ",") {
		directive = strings.TrimSpace(directive)
		if directive != "" && directive != "public" && directive != "private" {
			directives = append(directives, directive)
		}
	}
	header.Set("Cache-Control", strings.Join(directives, ", "))
}

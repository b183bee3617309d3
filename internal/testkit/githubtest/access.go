package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/inferencex/ixw/internal/testkit/fixture"
)

// The ids of the app that InstallApp installs.
const (
	AppID          = "1234"
	InstallationID = "5678"
)

// access is who may do what.
type access struct {
	// roles are the users' permissions on the repository. GitHub answers 404 about any other login.
	roles map[string]string

	appKey        *rsa.PublicKey
	tokenLifetime time.Duration
	appTokens     map[string]time.Time // with their expiry
}

// SetRole gives a user the permission admin, write, read or none.
func (s *Server) SetRole(login, role string) { s.locked(func() { s.roles[login] = role }) }

// Forbid answers 403 to each request that contains one of the parts, as "GET /repos/..." does.
func (s *Server) Forbid(parts ...string) {
	s.SetHook(func(w http.ResponseWriter, r *http.Request) bool {
		for _, part := range parts {
			if strings.Contains(r.Method+" "+r.URL.Path, part) {
				Refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
				return true
			}
		}
		return false
	})
}

// InstallApp installs an app whose tokens last for a time, and returns its private key.
func (s *Server) InstallApp(tokenLifetime time.Duration) (key string) {
	private, err := rsa.GenerateKey(rand.Reader, 1024) // the smallest that Go accepts, and so the quickest
	if err != nil {
		s.t.Fatal(err)
	}
	s.locked(func() { s.appKey, s.tokenLifetime, s.login = &private.PublicKey, tokenLifetime, "" })
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}))
}

// RevokeAppTokens ends the app's tokens before their time.
func (s *Server) RevokeAppTokens() { s.locked(func() { clear(s.appTokens) }) }

// admits wants the app's own signature on the two routes that lead to its tokens, and a token on all others.
func (s *Server) admits(r *http.Request) (admitted bool) {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	s.locked(func() {
		if !strings.Contains(r.URL.Path, "/installation") {
			admitted = credential == Token || time.Now().Before(s.appTokens[credential])
			return
		}
		var claims jwt.RegisteredClaims
		_, err := jwt.ParseWithClaims(credential, &claims, func(*jwt.Token) (any, error) { return s.appKey, nil })
		admitted = err == nil && claims.Issuer == AppID
	})
	return admitted
}

func (s *Server) accessRoutes(mux *http.ServeMux, get getter) {
	get("/collaborators/{login}/permission", func(_ http.Header, r *http.Request) any {
		if role, found := s.roles[r.PathValue("login")]; found {
			return fixture.J{"permission": role}
		}
		return http.StatusNotFound
	})
	get("/installation", func(http.Header, *http.Request) any { return `{"id": ` + InstallationID + `}` })
	mux.HandleFunc("POST /app/installations/"+InstallationID+"/access_tokens", func(w http.ResponseWriter, _ *http.Request) {
		token, expiry := fmt.Sprint("ghs_standin", len(s.requests)), time.Now().Add(s.tokenLifetime)
		s.appTokens[token] = expiry
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write(fixture.Bytes(fixture.J{"token": token, "expires_at": expiry}))
	})
}

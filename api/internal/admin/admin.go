// Package admin checks the server's tokens.
package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"strings"
)

// A Token is the admin's or the readers'. The empty one admits nobody.
type Token string

// Admits reports whether an Authorization header has it as a bearer token.
func (t Token) Admits(authorization string) bool {
	secret, isBearer := strings.CutPrefix(authorization, "Bearer ")
	return isBearer && t.Is(secret)
}

// Is compares in constant time, whatever the lengths.
func (t Token) Is(secret string) bool {
	got, want := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(t))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && t != ""
}

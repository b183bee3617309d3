// Package admin checks the token of the routes that write.
package admin

import (
	"crypto/sha256"
	"crypto/subtle"
)

// A Token is the admin token. The empty one admits nobody.
type Token string

// Admits compares an Authorization header in constant time, whatever its length.
func (t Token) Admits(authorization string) bool {
	got, want := sha256.Sum256([]byte(authorization)), sha256.Sum256([]byte("Bearer "+t))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && t != ""
}

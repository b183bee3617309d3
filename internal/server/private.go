package server

import "context"

type readTokenKey struct{}

// WithReadToken makes a server that is built with ctx private, unless token is empty.
func WithReadToken(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, readTokenKey{}, token)
}

// ReadToken returns the token that readers need, or "" for a public server.
func ReadToken(ctx context.Context) string {
	token, _ := ctx.Value(readTokenKey{}).(string)
	return token
}

// Package e2e tests ixw as its users meet it: the built binary and its HTTP routes, on real Postgres.
package e2e

// Package schema holds the GraphQL schema and the code that gqlgen makes of it.
package schema

//go:generate go tool gqlgen generate

// Package migrations embeds the database schema as goose migrations.
// A released migration is never edited: change the schema with a new one.
package migrations

import "embed"

// FS holds the migration files.
//
//go:embed *.sql
var FS embed.FS

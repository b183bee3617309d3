package incumbenttest

import _ "embed"

//go:embed attachments.sql
var attachmentTables string

// AddAttachmentTables adds the empty tables of traces, logs in blocks and GPU readings.
func (db *DB) AddAttachmentTables() *DB {
	db.Exec(attachmentTables)
	return db
}

// Package spool keeps large, passing data on disk instead of in memory.
package spool

import (
	"errors"
	"fmt"
	"os"
)

// New returns an empty file that has no name, so that not even a killed process leaves it behind.
func New() (*os.File, error) {
	file, err := os.CreateTemp("", "ixw-spool-")
	if err != nil {
		return nil, fmt.Errorf("making a temporary file: %w", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

package main

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"
)

// writeOutput writes to stdout or a path. A file appears only once it is whole, so a failure leaves the old one.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return buffered(a.stdout, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // A pipe or device must not be replaced.
		return writeFile(path, 0, 0, write)
	}
	mode := os.FileMode(0o666)
	if err == nil {
		mode = info.Mode().Perm()
	}
	partial := filepath.Join(filepath.Dir(path), ".ixw-export-"+rand.Text())
	if err = writeFile(partial, os.O_CREATE|os.O_EXCL, mode, write); err == nil {
		return os.Rename(partial, path)
	}
	_ = os.Remove(partial) // It may never have been made.
	if failure, isAboutFile := errors.AsType[*os.PathError](err); isAboutFile {
		return fmt.Errorf("writing %s: %w", path, failure.Err)
	}
	return err
}

func writeFile(path string, flags int, mode os.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, mode)
	if err != nil {
		return err
	}
	return errors.Join(buffered(file, write), file.Close())
}

func buffered(out io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(out, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

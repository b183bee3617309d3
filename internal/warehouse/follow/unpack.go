package follow

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/warehouse"
)

// attemptFiles holds the data of an attempt's files by artifact and path.
type attemptFiles map[string]map[string][]byte

// unpack reads what Pack has written, and returns the attempts ascending.
func unpack(packed io.Reader, runID int64) ([]*warehouse.Submission, error) {
	files, err := readTar(tar.NewReader(packed))
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("it has no attempt")
	}
	var attempts []*warehouse.Submission
	for _, number := range slices.Sorted(maps.Keys(files)) {
		attempt, err := files[number].prepare(runID, number)
		if err != nil {
			return nil, fmt.Errorf("attempt %d: %w", number, err)
		}
		attempts = append(attempts, attempt)
	}
	return attempts, nil
}

func readTar(archive *tar.Reader) (map[int]attemptFiles, error) {
	attempts, size := map[int]attemptFiles{}, 0
	for count := 1; ; count++ {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return attempts, nil
		}
		if err != nil {
			return nil, err
		}
		// A sparse file is larger than what is sent of it.
		size += int(min(header.Size, limits.OfferedRun.Max+1))
		if err := cmp.Or(limits.OfferedFiles.Check(count), limits.OfferedRun.Check(size)); err != nil {
			return nil, err
		}
		number, artifact, path, err := parseName(header.Name)
		if err != nil {
			return nil, err
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(archive, data); err != nil {
			return nil, err
		}
		if attempts[number] == nil {
			attempts[number] = attemptFiles{}
		}
		if attempts[number][artifact] == nil {
			attempts[number][artifact] = map[string][]byte{}
		}
		attempts[number][artifact][path] = data
	}
}

func parseName(name string) (attempt int, artifact, path string, err error) {
	number, rest, _ := strings.Cut(name, "/")
	artifact, path, _ = strings.Cut(rest, "/")
	attempt, numberErr := strconv.Atoi(number)
	artifact, artifactErr := url.PathUnescape(artifact)
	path, pathErr := url.PathUnescape(path)
	if cmp.Or(numberErr, artifactErr, pathErr) != nil || artifact == "" {
		return 0, "", "", fmt.Errorf("expected a file named ATTEMPT/ARTIFACT/PATH, got %.100q", name)
	}
	return attempt, artifact, path, limits.Path.Check(len(artifact))
}

func (files attemptFiles) prepare(runID int64, number int) (*warehouse.Submission, error) {
	record, err := decode.Record(files[decode.RunFile][""], "")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", decode.RunFile, err)
	}
	if record.RunID != runID || record.Attempt != number {
		return nil, fmt.Errorf("its %s is that of run %d attempt %d", decode.RunFile, record.RunID, record.Attempt)
	}
	delete(files, decode.RunFile) // It must not replace GitHub's own, which this warehouse may have.
	var inputs []domain.Artifact
	for _, name := range slices.Sorted(maps.Keys(files)) {
		input := domain.Artifact{Name: name}
		for _, path := range slices.Sorted(maps.Keys(files[name])) {
			input.Files = append(input.Files, domain.NewFile(path, files[name][path]))
		}
		inputs = append(inputs, input)
	}
	artifacts, err := decode.ReadRun(inputs)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(artifacts, func(a *decode.Artifact) bool { return a.State != nil }) {
		return nil, fmt.Errorf("it has no usable %s, which would say what is withdrawn", decode.StateFile)
	}
	return warehouse.Prepare(record, artifacts), nil
}

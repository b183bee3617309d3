package follow

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/decode"
	"github.com/inferencex/ixw/internal/decode/runstate"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// TarType is the content type of what Pack returns.
const TarType = "application/x-tar"

// bytesOfAResult lets a run of few rows and large files count as large work.
const bytesOfAResult = 2 << 10

// Pack returns an offered run's input as a tar file, with its secrets masked.
// Each entry is named ATTEMPT/ARTIFACT/PATH, and the last two are escaped as in a URL.
func Pack(ctx context.Context, s *store.Snapshot, runID int64) ([]byte, error) {
	run, err := s.Run(ctx, runID)
	if err != nil {
		return nil, err
	}
	offered, err := s.Offers(ctx, runID)
	if err != nil {
		return nil, err
	}
	if len(offered) == 0 {
		return nil, domain.NotFoundf("run %d is unofficial, so its files are not offered", runID)
	}
	size, err := s.InputBytes(ctx, runID)
	if err != nil {
		return nil, err
	}
	if err := s.Announce(max(run.Points+run.Evals, size/bytesOfAResult)); err != nil {
		return nil, err
	}
	decisions, err := s.Decisions(ctx, runID)
	if err != nil {
		return nil, err
	}
	attempts, err := s.StoredAttempts(ctx, runID)
	if err != nil {
		return nil, err
	}
	for _, attempt := range attempts {
		attempt.Artifacts = slices.DeleteFunc(attempt.Artifacts, func(a domain.Artifact) bool {
			return a.Name == decode.RunFile || a.Name == decode.StateFile || a.Name == decode.Originals
		})
		if err := s.LoadFiles(ctx, attempt.Artifacts); err != nil {
			return nil, err
		}
	}
	if err := addTraceMetrics(ctx, s, runID, attempts); err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, attempt := range attempts {
		artifacts, err := outgoing(attempt, decisions)
		if err != nil {
			return nil, err
		}
		if err := writeAttempt(archive, attempt.Record.Attempt, artifacts); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return packed.Bytes(), err
}

// addTraceMetrics gives each attempt with agentic points their traces' metrics, even none, which then replace a follower's
// earlier ones. A warehouse that has no traces, and has itself copied the metrics, passes those on.
func addTraceMetrics(ctx context.Context, s *store.Snapshot, runID int64, attempts []*store.StoredAttempt) error {
	traced, err := s.TraceMetrics(ctx, runID)
	if err != nil {
		return err
	}
	points, _, err := s.AllResults(ctx, runID)
	if err != nil {
		return err
	}
	agentic := map[int][]*domain.Point{}
	for _, p := range points {
		if p.Workload.Agentic() {
			agentic[p.Source.Attempt] = append(agentic[p.Source.Attempt], p)
		}
	}
	isCopy := func(a domain.Artifact) bool { return a.Name == decode.CopiedTraceMetrics }
	for _, attempt := range attempts {
		own := agentic[attempt.Record.Attempt]
		if len(own) == 0 || len(traced) == 0 && slices.ContainsFunc(attempt.Artifacts, isCopy) {
			continue
		}
		metrics, err := decode.NewCopiedTraceMetrics(own, traced)
		if err != nil {
			return err
		}
		attempt.Artifacts = append(slices.DeleteFunc(attempt.Artifacts, isCopy), metrics)
	}
	return nil
}

// outgoing makes run.json anew, since GitHub's own names people and their addresses.
func outgoing(attempt *store.StoredAttempt, state runstate.State) ([]domain.Artifact, error) {
	artifacts := attempt.Artifacts
	state.Record, state.UploadedAt = runstate.RemarksOn(attempt.Record), map[string]time.Time{}
	for i, a := range artifacts {
		artifacts[i] = decode.Masked(a)
		if !a.UploadedAt.IsZero() {
			state.UploadedAt[a.Name] = a.UploadedAt.UTC()
		}
	}
	stateJSON, err := json.Marshal(state)
	return append(artifacts, loose(decode.RunFile, decode.RecordJSON(attempt.Record)), loose(decode.StateFile, stateJSON)), err
}

func loose(name string, data []byte) domain.Artifact {
	return domain.Artifact{Name: name, Files: []domain.File{{Data: data}}}
}

func writeAttempt(archive *tar.Writer, number int, artifacts []domain.Artifact) error {
	for _, a := range artifacts {
		for _, file := range a.Files {
			name := fmt.Sprintf("%d/%s/%s", number, url.PathEscape(a.Name), url.PathEscape(file.Path))
			header := &tar.Header{Name: strings.TrimSuffix(name, "/"), Size: int64(len(file.Data)), Mode: 0o644}
			if err := archive.WriteHeader(header); err != nil {
				return err
			}
			if _, err := archive.Write(file.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

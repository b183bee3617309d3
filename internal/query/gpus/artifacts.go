// Package gpus reads the GPU readings of jobs: the CSVs of nvidia-smi and amd-smi, and the bundles of power audits.
package gpus

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

// An Artifact is the readings that one job uploaded under one name. Its methods can be called after the snapshot that found it.
type Artifact struct {
	Name, Job string
	// It has either CSVs, one for each series, or a Bundle with a series for each host.
	CSVs     []*store.StoredAttachment
	Bundle   *store.StoredAttachment
	contexts []*store.StoredAttachment
}

// OfPoint returns, by name, the artifacts of the job of a point of any run.
func OfPoint(ctx context.Context, s *store.Snapshot, pointID int64) ([]*Artifact, error) {
	found, err := s.PointFiles(ctx, []int64{pointID}, domain.TelemetryKinds...)
	files := make([]*store.StoredAttachment, len(found))
	for i, file := range found {
		files[i] = &file.StoredAttachment
	}
	return Artifacts(files), err
}

// Artifacts sorts files into artifacts, by name, and leaves out the readings that are copies of others.
// Of equal paths the first counts.
func Artifacts(files []*store.StoredAttachment) []*Artifact {
	order := func(a, b *store.StoredAttachment) int {
		return cmp.Or(strings.Compare(a.Artifact, b.Artifact), strings.Compare(a.Path, b.Path))
	}
	slices.SortStableFunc(files, order)
	files = slices.CompactFunc(files, func(a, b *store.StoredAttachment) bool { return order(a, b) == 0 })

	var artifacts []*Artifact
	for _, file := range files {
		if len(artifacts) == 0 || artifacts[len(artifacts)-1].Name != file.Artifact {
			_, job := sidefile.KindOf(file.Artifact)
			artifacts = append(artifacts, &Artifact{Name: file.Artifact, Job: job})
		}
		artifacts[len(artifacts)-1].add(file)
	}
	hasOwnCSVs := map[string]bool{}
	for _, a := range artifacts { // A job's gpu_metrics_ come before its power_audit_.
		if a.Bundle != nil || hasOwnCSVs[a.Job] {
			a.CSVs = nil
		}
		if slices.ContainsFunc(a.CSVs, func(file *store.StoredAttachment) bool { return !isImported(file) }) {
			a.CSVs = slices.DeleteFunc(a.CSVs, isImported)
		}
		hasOwnCSVs[a.Job] = hasOwnCSVs[a.Job] || len(a.CSVs) > 0
	}
	return slices.DeleteFunc(artifacts, func(a *Artifact) bool { return a.Bundle == nil && len(a.CSVs) == 0 })
}

func (a *Artifact) add(file *store.StoredAttachment) {
	switch file.Kind {
	case domain.GPUMetrics:
		a.CSVs = append(a.CSVs, file)
	case domain.PowerSamples:
		if a.Bundle == nil || strings.HasSuffix(file.Path, "LOGS/power/samples.csv") {
			a.Bundle = file
		}
	case domain.GPUContext:
		a.contexts = append(a.contexts, file)
	}
}

func isImported(file *store.StoredAttachment) bool {
	return strings.HasPrefix(file.Path, sidefile.ImportedFolder)
}

// Version changes whenever the readings of the artifacts do.
func Version(artifacts []*Artifact) string {
	var version []byte
	for _, a := range artifacts {
		for _, file := range slices.Concat(a.CSVs, a.contexts, []*store.StoredAttachment{a.Bundle}) {
			if file != nil {
				version = fmt.Appendf(version, "%q %q %x ", a.Name, file.Path, file.Content.SHA256)
			}
		}
	}
	return string(version)
}

// InPrefix reports whether an artifact is of a job whose name begins with prefix. A power audit can be that
// of several points, whose names then begin with its job's.
func InPrefix(artifact, prefix string) bool {
	_, job := sidefile.KindOf(artifact)
	return strings.HasPrefix(job, prefix) || strings.HasPrefix(artifact, sidefile.PowerAuditPrefix) && strings.HasPrefix(prefix, job)
}

// Audits returns the power_audit of each point that shares an artifact with the given one, by the artifact's name.
func Audits(ctx context.Context, s *store.Snapshot, pointID int64) (map[string][]json.RawMessage, error) {
	_, points, err := s.Siblings(ctx, pointID)
	if err != nil {
		return nil, err
	}
	audited := map[int64]json.RawMessage{}
	var ids []int64
	for _, p := range points {
		if p.Power.Audit != nil {
			audited[p.ID], ids = p.Power.Audit, append(ids, p.ID)
		}
	}
	files, err := s.PointFiles(ctx, ids, domain.GPUMetrics, domain.PowerSamples)
	type link struct {
		pointID  int64
		artifact string
	}
	seen := map[link]bool{}
	audits := map[string][]json.RawMessage{}
	for _, file := range files {
		if l := (link{pointID: file.PointID, artifact: file.Artifact}); !seen[l] {
			seen[l] = true
			audits[file.Artifact] = append(audits[file.Artifact], audited[file.PointID])
		}
	}
	return audits, err
}

package store

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
)

var (
	severalConcs = regexp.MustCompile(`_conc\d+x\d`)
	concFolder   = regexp.MustCompile(`(^|/)conc_\d+/`)
)

// chooseTraceFiles picks a point's file of each kind, in the order of domain.TraceKinds. A job can upload a trace twice:
// in an artifact of its own, and in the tar of its logs. Among equals the first counts.
func chooseTraceFiles(files []*PointFile) []*PointFile {
	own := map[domain.AttachmentKind]bool{}
	for _, file := range files {
		own[file.Kind] = own[file.Kind] || isOwnArtifact(file) && !severalConcs.MatchString(file.Job)
	}
	ownIsWhole := own[domain.TraceRequests] && own[domain.TraceMetrics] && own[domain.TraceMetricsCSV]
	inSecondFolder := func(file *PointFile) bool { return path.Base(path.Dir(file.Path)) != "aiperf_artifacts" }
	slices.SortStableFunc(files, func(a, b *PointFile) int {
		return cmp.Or(
			cmp.Compare(slices.Index(domain.TraceKinds, a.Kind), slices.Index(domain.TraceKinds, b.Kind)),
			domain.CompareBool(isOwnArtifact(a) != ownIsWhole, isOwnArtifact(b) != ownIsWhole),
			domain.CompareBool(!concFolder.MatchString(a.Path), !concFolder.MatchString(b.Path)),
			domain.CompareBool(inSecondFolder(a), inSecondFolder(b)))
	})
	return slices.CompactFunc(files, func(a, b *PointFile) bool { return a.Kind == b.Kind })
}

func isOwnArtifact(file *PointFile) bool {
	return strings.HasPrefix(file.Artifact, sidefile.TracesPrefix)
}

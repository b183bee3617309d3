package traces

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/store"
)

var (
	severalConcs = regexp.MustCompile(`_conc\d+x\d`)
	concFolder   = regexp.MustCompile(`(^|/)conc_\d+/`)
)

// choose picks a point's file of each kind, in the order of domain.TraceKinds. A job can upload a trace twice:
// in an artifact of its own, and in the tar of its logs. Among equals the first counts.
func choose(files []*store.PointFile) []*store.PointFile {
	own := map[domain.AttachmentKind]bool{}
	for _, file := range files {
		own[file.Kind] = own[file.Kind] || isOwnArtifact(file) && !severalConcs.MatchString(file.Job)
	}
	ownIsWhole := own[domain.TraceRequests] && own[domain.TraceMetrics] && own[domain.TraceMetricsCSV]
	inSecondFolder := func(file *store.PointFile) bool { return path.Base(path.Dir(file.Path)) != "aiperf_artifacts" }
	slices.SortStableFunc(files, func(a, b *store.PointFile) int {
		return cmp.Or(
			cmp.Compare(slices.Index(domain.TraceKinds, a.Kind), slices.Index(domain.TraceKinds, b.Kind)),
			domain.CompareBool(isOwnArtifact(a) != ownIsWhole, isOwnArtifact(b) != ownIsWhole),
			domain.CompareBool(!concFolder.MatchString(a.Path), !concFolder.MatchString(b.Path)),
			domain.CompareBool(inSecondFolder(a), inSecondFolder(b)))
	})
	return slices.CompactFunc(files, func(a, b *store.PointFile) bool { return a.Kind == b.Kind })
}

func isOwnArtifact(file *store.PointFile) bool {
	return strings.HasPrefix(file.Artifact, sidefile.TracesPrefix)
}

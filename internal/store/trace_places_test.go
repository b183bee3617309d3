package store

import (
	"strings"
	"testing"

	"github.com/inferencex/ixw/internal/decode/sidefile"
	"github.com/inferencex/ixw/internal/domain"
)

func TestWhichCopyOfATraceCounts(t *testing.T) {
	const requests = "aiperf_artifacts/profile_export.jsonl"
	whole := func(folder string) []string {
		return []string{folder + requests, folder + "aiperf_artifacts/server_metrics_export.json", folder + "aiperf_artifacts/server_metrics_export.csv"}
	}
	for want, places := range map[string][]string{
		"agentic_a_conc4/" + requests:                                append(whole("agentic_a_conc4/"), "multinode_server_logs_a_conc4/agentic/conc_4/"+requests),
		"multinode_server_logs_a_conc4/agentic/conc_4/" + requests:   {"agentic_a_conc4/" + requests, "multinode_server_logs_a_conc4/agentic/conc_4/" + requests},
		"multinode_server_logs_a_conc4x8/agentic/conc_4/" + requests: append(whole("agentic_a_conc4x8/conc_4/"), "multinode_server_logs_a_conc4x8/agentic/conc_4/"+requests),
		"agentic_a_conc4x8/conc_4/trace_replay/profile_export.jsonl": {"agentic_a_conc4x8/" + requests, "agentic_a_conc4x8/conc_4/trace_replay/profile_export.jsonl"},
		"agentic_b/" + requests:                                      {"agentic_b/trace_replay/profile_export.jsonl", "agentic_b/" + requests},
	} {
		var files []*PointFile
		for _, place := range places {
			file := &PointFile{}
			file.Artifact, file.Path, _ = strings.Cut(place, "/")
			_, file.Job = sidefile.KindOf(file.Artifact)
			file.Kind = sidefile.KindOfFile(domain.ServerLog, file.Artifact, file.Path)
			files = append(files, file)
		}
		if got := chooseTraceFiles(files)[0]; got.Artifact+"/"+got.Path != want {
			t.Errorf("of %v: %s/%s", places, got.Artifact, got.Path)
		}
	}
}

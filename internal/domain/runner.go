package domain

import (
	"cmp"
	"regexp"
	"strings"
)

// A Machine is where a job ran. What is not known is empty.
type Machine struct{ Cluster, Node string }

var (
	// runnerInJob follows the last concurrency, or on some jobs of 2025 the decoding method.
	runnerInJob    = regexp.MustCompile(`^.*_(?:conc[0-9x]+|mtp-on|mtp-off)_([a-z][a-z0-9.-]*(?:_[0-9]{1,3})?)(?:_recipe-[0-9a-f]+)?$`)
	numberedRunner = regexp.MustCompile(`^([a-z][a-z0-9.-]*?)(?:-slurm)?_[0-9]{1,3}$`)
)

// Machine returns where the result was measured, as far as its artifact's name and its runner label tell.
func (r *Result) Machine() Machine {
	artifact, _, _ := strings.Cut(r.Source.File, "/")
	return MachineOf(artifact, r.Runner)
}

// MachineOf reads a job's name and its row's runner label. Either may be empty.
func MachineOf(job, label string) Machine {
	var m Machine
	if match := runnerInJob.FindStringSubmatch(strings.ToLower(job)); match != nil {
		m.Node = match[1]
	} else if numberedRunner.MatchString(label) {
		m.Node = label
	}
	if match := numberedRunner.FindStringSubmatch(m.Node); match != nil {
		m.Cluster = match[1]
	}
	if cluster, named := strings.CutPrefix(label, clusterPrefix); named {
		m.Cluster = cmp.Or(cluster, m.Cluster)
	}
	return m
}

const clusterPrefix = "cluster:"

// ClusterName spells a key of a run's stats as a Machine's Cluster.
func ClusterName(label string) string {
	return strings.TrimPrefix(strings.ToLower(label), clusterPrefix)
}

// ClusterJobs is a JobCount on one of the hardware's clusters.
type ClusterJobs struct {
	Cluster string
	JobCount
}

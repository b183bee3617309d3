package terminal

import "github.com/inferencex/ixw/internal/warehouse/pull"

// Probes lists what was tried, each with what to change below it.
func Probes(probes []pull.Probe) *Text {
	var rows [][]string
	for _, p := range probes {
		rows = append(rows, []string{p.Result, p.Name, p.Detail})
		if p.Fix != "" {
			rows = append(rows, []string{"", "", p.Fix})
		}
	}
	t := &Text{}
	t.Table("", rows)
	return t
}

package derive

import (
	"fmt"

	"github.com/inferencex/ixw/internal/domain"
)

// adoptImportedValues lays each imported row's metrics over the producer's row that it was made from. The incumbent
// adds metrics from traces and logs, and its operators correct values in place, so its row is the later word.
func adoptImportedValues(stored, claims []*claim) {
	producers := map[string]*claim{}
	for _, c := range stored {
		if !c.imported() && c.result.HasImportedID() {
			producers[importedName(c.result.ID, c.eval != nil)] = c
		}
	}
	corrections := map[*view][]string{}
	for _, c := range claims {
		if c.original == nil {
			continue
		}
		producer := producers[importedName(c.result.ID, c.eval != nil)]
		// Another measurement of the same point, such as a retry, must not be mixed with this one.
		if producer == nil || producer.measurement() != c.original.measurement() {
			continue
		}
		if name, differs := c.result.Metrics.Contradicts(producer.result.Metrics); differs {
			corrections[c.view] = append(corrections[c.view], fmt.Sprintf("%s of %s", name, producer.result.Source))
		}
		producer.result.Metrics = producer.result.Metrics.With(c.result.Metrics)
	}
	for v, corrected := range corrections {
		v.report.Warnings = append(v.report.Warnings, fmt.Sprintf("the incumbent's corrections replace the producer's values in %s, such as %s",
			domain.Count(len(corrected), "row"), corrected[0]))
	}
}

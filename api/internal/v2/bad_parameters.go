package v2

import (
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// refuseWith400 makes a bad parameter a 400 whoever finds it. huma itself says 422.
func refuseWith400(ctx huma.Context, next func(huma.Context)) { next(with400{ctx}) }

type (
	humaContext = huma.Context // under a name that leaves its method Context free
	with400     struct{ humaContext }
)

func (c with400) SetStatus(status int) {
	if status == http.StatusUnprocessableEntity {
		status = http.StatusBadRequest
	}
	c.humaContext.SetStatus(status)
}

var plainWords = strings.NewReplacer("invalid integer", "expected a whole number", fmt.Sprint(float64(math.MaxInt32)), fmt.Sprint(math.MaxInt32))

// explainBadParameters gives that refusal a detail that reads without the list of errors.
func explainBadParameters(_ huma.Context, _ string, body any) (any, error) {
	problem, isProblem := body.(*huma.ErrorModel)
	if !isProblem || problem.Status != http.StatusUnprocessableEntity {
		return body, nil
	}
	var faults []string
	for _, fault := range problem.Errors {
		if n, isNumber := fault.Value.(float64); isNumber && (math.IsInf(n, 0) || math.IsNaN(n)) {
			fault.Value = fmt.Sprint(n) // JSON has no such number.
		}
		_, parameter, _ := strings.Cut(fault.Location, ".")
		faults = append(faults, parameter+": "+plainWords.Replace(fault.Message))
	}
	problem.Status = http.StatusBadRequest
	problem.Title = http.StatusText(problem.Status)
	problem.Detail = strings.Join(faults, "; ")
	return problem, nil
}

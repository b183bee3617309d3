package v2

import (
	"io"

	"github.com/danielgtaylor/huma/v2"
	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/inferencex/ixw/internal/review"
)

// streamedJSON writes what encoding/json does, but piece by piece: the text of a comparison can pass 100 MB.
var streamedJSON = huma.Format{
	Marshal: func(w io.Writer, value any) error {
		if err := json.MarshalWrite(w, value, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), wholePoints); err != nil {
			return err
		}
		_, err := io.WriteString(w, "\n")
		return err
	},
	Unmarshal: huma.DefaultJSONFormat.Unmarshal,
}

// isStreamed reports whether a comparison goes to streamedJSON and nowhere else.
func (w *Wording) isStreamed() bool { return w.Format != "markdown" && len(w.Metrics) == 0 }

// wholePoints works out each point's metrics as it is written, so that those of a run are never in memory together.
var wholePoints = json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, p *review.PointComparison) error {
	type plain review.PointComparison
	return json.MarshalEncode(out, plain(p.Whole()))
}))

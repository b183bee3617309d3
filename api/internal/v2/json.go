package v2

import (
	"io"

	"github.com/danielgtaylor/huma/v2"
	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// streamedJSON writes what encoding/json does, but piece by piece: the text of a comparison can pass 100 MB.
var streamedJSON = huma.Format{
	Marshal: func(w io.Writer, value any) error {
		if err := json.MarshalWrite(w, value, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false)); err != nil {
			return err
		}
		_, err := io.WriteString(w, "\n")
		return err
	},
	Unmarshal: huma.DefaultJSONFormat.Unmarshal,
}

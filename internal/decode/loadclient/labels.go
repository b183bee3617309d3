package loadclient

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/domain/metric"
)

// Labels are what the user says was measured, by the field of a row.
type Labels map[string]string

// A Flag sets one of the usual labels. Routes have a parameter of the same name.
type Flag struct{ Name, Hint, Usage string }

// Flags are those beside the general --set.
var Flags = []Flag{
	{Name: "model", Hint: "NAME", Usage: "model's key or checkpoint"},
	{Name: "hardware", Hint: "NAME", Usage: "hardware, such as h200"},
	{Name: "framework", Hint: "NAME", Usage: "framework that served the model, such as vllm"},
	{Name: "precision", Hint: "NAME", Usage: "precision, such as fp8"},
	{Name: "tp", Hint: "N", Usage: "tensor parallelism"},
	{Name: "isl", Hint: "N", Usage: "nominal input length, in tokens"},
	{Name: "osl", Hint: "N", Usage: "nominal output length, in tokens"},
	{Name: "image", Hint: "IMAGE", Usage: "server's image, which is optional"},
}

// FlagOf spells how a user states a field.
func FlagOf(field string) string {
	for _, flag := range Flags {
		if fieldOf(flag.Name) == field {
			return "--" + flag.Name
		}
	}
	return "--set " + field + "=N"
}

// poolFields can also be given for one pool, as in prefill_tp.
var poolFields = []string{"tp", "ep", "pp", "dp_size", "dcp_size", "pcp_size", "dp_attention"}

var (
	countFields = []string{"isl", "osl", "conc", "tp", "ep", "pp", "dp_size", "dcp_size", "pcp_size", "dwdp_size",
		"num_gpus", "num_prefill_gpu", "num_decode_gpu", "prefill_num_workers", "decode_num_workers"}
	switchFields = []string{"dp_attention", "disagg", "is_multinode"}
	nameFields   = []string{"model", "infmax_model_prefix", "hw", "prefill_hw", "decode_hw", "framework", "precision", "image",
		"spec_decoding", "spec_algorithm", "spec_draft_model", "offload_mode", "kv_offloading", "kv_offload_backend",
		"kv_offload_backend_version", "kv_p2p_transfer", "router_name", "router_version", "recipe_fingerprint", scenario}

	// otherNames are what the flags and the replies call some fields.
	otherNames = map[string]string{"hardware": "hw", "gpus": "num_gpus", "concurrency": "conc", "max_concurrency": "conc", "dp": "dp_size",
		"multinode": "is_multinode", "spec_method": "spec_decoding", "model_prefix": "infmax_model_prefix", "router": "router_name"}
)

func fieldOf(name string) string {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
	if field, found := otherNames[name]; found {
		return field
	}
	return name
}

// Assign is Set for FIELD=VALUE.
func (l Labels) Assign(text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return domain.Invalidf("expected FIELD=VALUE, such as ep=8")
	}
	return l.Set(name, value)
}

// Set checks and adds one label. A mistyped field is refused, since it would quietly describe another deployment.
func (l Labels) Set(name, text string) error {
	field := fieldOf(name)
	value, err := checked(field, strings.TrimSpace(text))
	if err != nil {
		return err
	}
	if before, given := l[field]; given && before != value {
		return domain.Invalidf("%s is given twice, as %q and as %q", field, before, value)
	}
	l[field] = value
	return nil
}

func checked(field, value string) (string, error) {
	kind := field
	if _, ofPool, _ := strings.Cut(field, "_"); isOfPool(field) && ofPool != "num_workers" {
		kind = ofPool
	}
	switch {
	case value == "":
		return "", domain.Invalidf("%.60s has no value", field)
	case limits.Text.Check(len(value)) != nil:
		return "", domain.Invalidf("%.60s is %v", field, limits.Text.Err())
	case slices.Contains(countFields, kind):
		n, err := strconv.Atoi(value)
		if err != nil || n < 1 || n > limits.MaxCount {
			return "", domain.Invalidf("%s: expected a whole number from 1 to %d", field, limits.MaxCount)
		}
		return strconv.Itoa(n), nil
	case slices.Contains(switchFields, kind):
		if !isTrue(value) && !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value)) {
			return "", domain.Invalidf("%s: expected true or false", field)
		}
		return strconv.FormatBool(isTrue(value)), nil
	case field == "model":
		return modelName(value), nil
	case slices.Contains(nameFields, field):
		return value, nil
	case metric.Of(field).Description == "":
		near := domain.Near(field, slices.Concat(countFields, switchFields, nameFields))
		return "", domain.Invalidf("%.60q is no field of a result%s", field, domain.DidYouMean(near))
	}
	n, err := strconv.ParseFloat(value, 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return "", domain.Invalidf("%s: expected a number, 0 or more", field)
	}
	return strconv.FormatFloat(n, 'g', -1, 64), nil
}

// modelName lets a display name stand for its model, as it does in a filter.
func modelName(typed string) string {
	if _, known := catalog.Builtin().Model("", typed); !known {
		if keys := catalog.Builtin().Select(typed); len(keys) == 1 {
			return keys[0]
		}
	}
	return typed
}

// labelsField holds the labels in a stored record. So they stay with it through an export or a post.
const labelsField = "ixw_flags"

// Labels returns those that the record was stored with.
func (r Record) Labels() Labels {
	labels := Labels{}
	stored, _ := r[labelsField].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		text := fmt.Sprint(stored[name])
		if n, isNumber := stored[name].(float64); isNumber {
			text = strconv.FormatFloat(n, 'f', -1, 64)
		}
		_ = labels.Set(name, text) // One that no flag could have given counts as missing.
	}
	return labels
}

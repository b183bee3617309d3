package loadclient

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain/redact"
)

// errorsField lists each request's error, and once stored counts them.
const errorsField = "errors"

// Bulk names the fields that are not kept: they can take many MB, and no row is made from them.
var Bulk = []string{"input_lens", "output_lens", "ttfts", "itls", "start_times", "generated_texts", "telemetry_data", "timeslices"}

// keptTexts are the only fields whose text is kept. A key can stand in any other:
// in a command line, a header, a URL, an error or the user's own metadata.
var keptTexts = []string{"model_id", "model_path", "model_names", "name", "scenario", "dataset_name", "public_dataset", "unit",
	"speculative_algorithm", "enable_dp_attention", "was_cancelled", "backend", "date", "start_time", "end_time", "version", "aiperf_version"}

var (
	secretName    = regexp.MustCompile(`(key|token|auth)$|secret|passw|credential|authorization|cookie|header`)
	secretFlag    = regexp.MustCompile(`(?i)(?:key|token|bearer)["']?[=: ]+["']?([^\s"'&]+)`)
	plainWord     = regexp.MustCompile(`^[A-Za-z_]+$`)
	ordinaryField = regexp.MustCompile(`^[\w.]{1,80}$`)
)

const (
	// shortestSecret keeps a placeholder such as "x" from being masked within a model's name.
	shortestSecret = 6
	// mostSecrets bounds the work. Past it, no text at all is kept.
	mostSecrets = 100
)

// Stored returns the record as it may be kept and sent: with its numbers, its labels, and no text that could be a secret.
// The given labels override those that it has. A stored record stays as it is.
func (r Record) Stored(given Labels) Record {
	labels := r.Labels()
	maps.Copy(labels, given)

	own := maps.Clone(map[string]any(r))
	delete(own, labelsField)
	if each, isList := own[errorsField].([]any); isList {
		failed := slices.DeleteFunc(slices.Clone(each), func(message any) bool { return message == nil || message == "" })
		own[errorsField] = float64(len(failed))
	}
	s := scrubber{secrets: map[string]bool{}}
	s.findSecrets("", own)
	stored := s.scrubObject(own)
	if len(labels) > 0 {
		kept := map[string]any{}
		for name, value := range labels {
			kept[name] = value
		}
		stored[labelsField] = kept
	}
	return stored
}

// A scrubber knows the secrets that a record names as such, since they may also stand in a text that is kept.
type scrubber struct{ secrets map[string]bool }

func (s scrubber) findSecrets(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			s.findSecrets(name, field)
		}
	case []any:
		for _, item := range value {
			s.findSecrets(name, item)
		}
	case string:
		if secretName.MatchString(name) {
			s.add(value)
		}
		for _, match := range secretFlag.FindAllStringSubmatch(value, mostSecrets) {
			if !plainWord.MatchString(match[1]) { // "per token latency" must not cost the latencies.
				s.add(match[1])
			}
		}
	}
}

func (s scrubber) add(secret string) {
	if len(secret) >= shortestSecret && len(s.secrets) <= mostSecrets {
		s.secrets[strings.ToLower(secret)] = true
	}
}

func (s scrubber) holdsSecret(text string) bool {
	text = strings.ToLower(text)
	for secret := range s.secrets {
		if strings.Contains(text, secret) {
			return true
		}
	}
	return false
}

func (s scrubber) scrubObject(object map[string]any) map[string]any {
	kept := make(map[string]any, len(object))
	for name, value := range object {
		if ordinaryField.MatchString(name) && !s.holdsSecret(name) {
			kept[name] = s.scrub(name, value, false)
		}
	}
	return kept
}

func (s scrubber) scrub(name string, value any, inList bool) any {
	switch value := value.(type) {
	case map[string]any:
		return s.scrubObject(value)
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = s.scrub(name, item, true)
		}
		return kept
	case string:
		return s.scrubText(name, strings.TrimSpace(value), inList)
	case float64:
		if secretName.MatchString(name) {
			return redact.Mark
		}
	}
	return value
}

// scrubText keeps a number that is written as text, where a name says what it is.
func (s scrubber) scrubText(name, text string, inList bool) string {
	const longestNumber = 24
	_, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
		return ""
	case secretName.MatchString(name), len(s.secrets) > mostSecrets, s.holdsSecret(text):
		return redact.Mark
	case err == nil && len(text) <= longestNumber && !inList:
		return text
	case slices.Contains(keptTexts, name):
		return redact.Text(strings.ToValidUTF8(text, "\uFFFD"))
	}
	return redact.Mark
}

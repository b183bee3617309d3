package launch

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/redact"
)

var flagSpelling = strings.NewReplacer("_", "-", "=", "-")

// longNames are those of the flags that the engines take under several.
var longNames = map[string]string{
	"tp": "tensor-parallel-size", "tp-size": "tensor-parallel-size",
	"pp": "pipeline-parallel-size", "pp-size": "pipeline-parallel-size",
	"dp": "data-parallel-size", "dp-size": "data-parallel-size",
	"ep": "expert-parallel-size", "ep-size": "expert-parallel-size",
}

// flagName gives a flag and the log's name for it one spelling.
func flagName(name string) string {
	name = flagSpelling.Replace(strings.ToLower(strings.TrimLeft(name, "-")))
	return "--" + cmp.Or(longNames[name], name)
}

type flags map[string]string

// namedValue is one of a flag that is given many times, as in --extra-inputs ignore_eos:true.
var namedValue = regexp.MustCompile(`^([A-Za-z_][\w.-]*)[=:]\s*(.*)$`)

func isNamed(value string) bool { return namedValue.MatchString(value) && !place.MatchString(value) }

func (f flags) addFlag(name string, values []string) {
	value := strings.TrimSpace(strings.Join(values, " "))
	switch {
	case len(values) == 0:
		f.add(name, "true")
	case incidental.MatchString(name), isSecret(name, value):
		f.add(name, value)
	case strings.HasPrefix(value, "{"), strings.HasPrefix(value, "["):
		eachLeaf(name, value, func(name, value string) { f.add(flagName(name), value) })
	case slices.ContainsFunc(values, func(value string) bool { return !isNamed(value) }):
		f.add(name, value)
	default:
		for _, value := range values {
			parts := namedValue.FindStringSubmatch(value)
			f.add(flagName(name+"."+parts[1]), parts[2])
		}
	}
}

var (
	// incidental names an address, a place on disk or one launch. The checkpoint is compared by itself.
	incidental = regexp.MustCompile(`(?i)(^|[-._])(ports?|hosts?|ip|addr|address|urls?|dir|folder|file|engine-id)$|^--(model|model-tag|model-path|tokenizer|tokenizer-path|served-model-name)$`)
	place      = regexp.MustCompile(`^\[?(/|\.\.?/|~/|[a-z]+://|(localhost|\d+(\.\d+){3}):\d)`)
)

func (f flags) add(name, value string) {
	switch {
	case len(f) == domain.MostOptions, incidental.MatchString(name), place.MatchString(value):
	case isSecret(name, value), holdsSecret.MatchString(value):
		f[redact.Text(name)] = redact.Mark
	default:
		f[redact.Text(name)] = redact.Setting(name, plainValue(value))
	}
}

const secretWords = `token|keys?|pass|passwd|password|secret|auth|authorization|cookie`

var (
	secret = regexp.MustCompile(`(?i)(api|access|secret|private|auth)[-_]?keys?$|password|secret|credential|(^|[-_.])(hf|auth|access|api|hub|github|session)[-_]token$|^(--)?token$`)
	// mayBeSecret also names settings, such as --experts-per-token. Their values tell them apart.
	mayBeSecret    = regexp.MustCompile(`(?i)(^|[-_.])(` + secretWords + `)(\.|$)`)
	numberOrSwitch = regexp.MustCompile(`(?i)^(-?[\d.]{1,7}|true|false)$`)
	holdsSecret    = regexp.MustCompile(`(?i)(` + secretWords + `)\s*[=:]`)
)

func isSecret(name, value string) bool {
	return !isNone(value) && (secret.MatchString(name) || mayBeSecret.MatchString(name) && !numberOrSwitch.MatchString(value))
}

func isNone(value string) bool { return value == "None" || value == "null" }

var decimal = regexp.MustCompile(`^-?\d+\.\d+$`)

// plainValue gives 0.90 and 0.9, True and true, or [1,2] and [1, 2] one spelling.
func plainValue(value string) string {
	switch {
	case isNone(value):
		return "none"
	case strings.EqualFold(value, "true"), strings.EqualFold(value, "false"):
		return strings.ToLower(value)
	case decimal.MatchString(value):
		number, _ := strconv.ParseFloat(value, 64) // The pattern has checked it.
		return strconv.FormatFloat(number, 'f', -1, 64)
	case strings.HasPrefix(value, "["):
		return strings.ReplaceAll(strings.Join(strings.Fields(value), ""), ",", ", ")
	}
	return value
}

package launch

import (
	"regexp"
	"strings"
)

// deepestName bounds the work on a value that is nested without end.
const deepestName = 6

// fieldsStart opens a dict, a JSON object, or a Python object such as ServerArgs(a=1).
var (
	fieldsStart = regexp.MustCompile(`^(\{|[A-Z]\w*\()`)
	fieldStart  = regexp.MustCompile(`^(?:['"]([^'"]+)['"]\s*:|(\w+)=)\s*`)
)

func opensFields(text string) bool { return fieldsStart.MatchString(text) }

// eachLeaf walks a value as Python prints it, or as JSON. It names nested fields with dots, and keeps a list as one value.
func eachLeaf(name, text string, use func(name, value string)) {
	opening := fieldsStart.FindString(text)
	if opening == "" || strings.Count(name, ".") >= deepestName {
		use(name, unquoted.Replace(text))
		return
	}
	for _, field := range splitFields(text[len(opening):]) {
		if start := fieldStart.FindStringSubmatch(field); start != nil {
			inner := strings.TrimPrefix(name+"."+start[1]+start[2], ".")
			eachLeaf(inner, field[len(start[0]):], use)
		}
	}
}

var unquoted = strings.NewReplacer(`'`, "", `"`, "")

// splitFields cuts at the commas outside quotes and brackets, up to the bracket that closes the fields.
// Of a list that is cut short it leaves out the last field.
func splitFields(text string) []string {
	var fields []string
	var quote byte
	start, depth := 0, 0
	for i := 0; i < len(text) && depth >= 0; i++ {
		c := text[i]
		switch {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
		if depth < 0 || c == ',' && quote == 0 && depth == 0 {
			fields = append(fields, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return fields
}

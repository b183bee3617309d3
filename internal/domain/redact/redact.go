// Package redact masks the secrets in what jobs upload: tokens, passwords in
// URLs, cloud host names and public addresses. Stored files are never changed.
package redact

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
)

// Mark stands in place of each secret.
const Mark = "***REDACTED***"

// A span is the bytes of one secret, from start up to end.
type span struct{ start, end int }

// patterns each begin with a literal, which regexp finds at the speed of a plain search.
// With a group, only that is the secret.
var patterns = []*regexp.Regexp{
	regexp.MustCompile(`hf_[A-Za-z0-9]{20,}`),
	regexp.MustCompile(`gh[pousr]_[A-Za-z0-9]{20,}`),
	regexp.MustCompile(`github_pat_\w{20,}`),
	regexp.MustCompile(`AKIA[A-Z0-9]{16}`),
	regexp.MustCompile(`ASIA[A-Z0-9]{16}`),
	regexp.MustCompile(`AWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN)["' ]*[=:]["' ]*([\w/+=]{20,})`),
	regexp.MustCompile(`aws_(?:secret_access_key|session_token)["' ]*[=:]["' ]*([\w/+=]{20,})`),
	regexp.MustCompile(`xox[a-z]-[A-Za-z0-9-]{10,}`),
	regexp.MustCompile(`xapp-\d-[A-Za-z0-9-]{10,}`),
	regexp.MustCompile(`Bearer ([\w.~+/=-]{20,})`),
	regexp.MustCompile(`--api-key[= ]["']?([^\s"'\\-][^\s"'\\]*)`),
}

var passwordInURL = regexp.MustCompile(`://[^\s/:@"']*:([^\s/"']+)@`)

// secretKey must begin a word, since many words end in "sk".
var secretKey = regexp.MustCompile(`sk-[\w-]{20,}`)

// Text returns text with its secrets masked.
func Text(text string) string { return string(Bytes([]byte(text))) }

// Bytes returns a copy of text with its secrets masked. JSON stays JSON.
func Bytes(text []byte) []byte { return appendMasked(nil, text, secretsIn(text), 0, len(text)) }

// Credentials masks only tokens and passwords. It is for a name that identifies something, and may look like an address.
func Credentials(name string) string {
	text := []byte(name)
	return string(appendMasked(nil, text, credentialsIn(text), 0, len(text)))
}

// Except is Bytes, but leaves what isKnown says is no secret.
func Except(text []byte, isKnown func(secret []byte) bool) []byte {
	secrets := slices.DeleteFunc(secretsIn(text), func(s span) bool { return isKnown(text[s.start:s.end]) })
	return appendMasked(nil, text, secrets, 0, len(text))
}

// Setting masks the value of a setting. The name tells a version from an address.
func Setting(name, value string) string {
	text := []byte(name + "=" + value)
	return string(appendMasked(nil, text, secretsIn(text), len(name)+1, len(text)))
}

// appendMasked appends text[from:to]. Secrets can overlap, and the mark of each goes to the part in which it starts.
func appendMasked(out, text []byte, secrets []span, from, to int) []byte {
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	at := from
	for _, secret := range secrets {
		if secret.start >= to {
			break
		}
		if secret.start >= at {
			out = append(out, text[at:secret.start]...)
			out = append(out, Mark...)
		}
		at = max(at, secret.end)
	}
	return append(out, text[min(at, to):to]...)
}

func secretsIn(text []byte) []span {
	return slices.Concat(publicIPv4(text), publicIPv6(text), cloudDomains(text), credentialsIn(text))
}

func credentialsIn(text []byte) (spans []span) {
	for _, match := range passwordInURL.FindAllSubmatchIndex(text, -1) {
		password := span{start: match[2], end: match[3]}
		// In docker://name:tag@sha256:..., the tag stands where a password would.
		isTag := bytes.HasPrefix(text[password.end:], []byte("@sha256:")) && !bytes.Contains(text[password.start:password.end], []byte("@"))
		if !isTag {
			spans = append(spans, password)
		}
	}
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
			spans = append(spans, span{start: match[len(match)-2], end: match[len(match)-1]})
		}
	}
	for _, match := range secretKey.FindAllIndex(text, -1) {
		if beginsWord(text, match[0]) {
			spans = append(spans, span{start: match[0], end: match[1]})
		}
	}
	return spans
}

// escape is a colour code or an escaped character, whose last letter belongs to no word.
var escape = regexp.MustCompile(`(\[[\d;]*m|\\[nrt]|%[0-9A-Fa-f]{2})$`)

func beginsWord(text []byte, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || escape.Match(text[max(at-16, 0):at])
}

var cloudDomain = regexp.MustCompile(`oraclevcn\.com`)

// cloudDomains finds what follows a host's own name, which names the tenant's network.
func cloudDomains(text []byte) []span {
	const longestName = 253
	var spans []span
	for _, match := range cloudDomain.FindAllIndex(text, -1) {
		start := match[0]
		for start > max(match[0]-longestName, 0) && isOfHostName(text[start-1]) {
			start--
		}
		start += bytes.IndexByte(text[start:match[0]], '.') + 1
		spans = append(spans, span{start: start, end: match[1]})
	}
	return spans
}

func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isAlphanumeric(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' }
func isOfHostName(c byte) bool   { return isAlphanumeric(c) || c == '.' || c == '-' }

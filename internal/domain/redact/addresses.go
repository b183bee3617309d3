package redact

import (
	"bytes"
	"net/netip"
	"regexp"
	"slices"
)

// notRouted are the networks that reach nobody from outside, apart from those that netip knows as such.
var notRouted = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("240.0.0.0/4"),
}

var routedIPv6 = netip.MustParsePrefix("2000::/3")

func isPublic(text []byte) bool {
	address, err := netip.ParseAddr(string(text))
	if err != nil || !address.IsGlobalUnicast() || address.IsPrivate() {
		return false
	}
	if address.Is6() {
		return routedIPv6.Contains(address)
	}
	return !slices.ContainsFunc(notRouted, func(network netip.Prefix) bool { return network.Contains(address) })
}

// runsAround returns the longest runs of member bytes that have a separator, and at least some length.
func runsAround(text []byte, separator byte, least int, isMember func(byte) bool) []span {
	var runs []span
	for end := 0; ; {
		found := bytes.IndexByte(text[end:], separator)
		if found < 0 {
			return runs
		}
		start := end + found
		for start > end && isMember(text[start-1]) {
			start--
		}
		end += found
		for end < len(text) && (text[end] == separator || isMember(text[end])) {
			end++
		}
		if end-start >= least {
			runs = append(runs, span{start: start, end: end})
		}
	}
}

func publicIPv4(text []byte) []span {
	var spans []span
	for _, run := range runsAround(text, '.', len("1.1.1.1"), isDigit) {
		if bytes.HasPrefix(text[run.start:], []byte("..")) { // as in "connecting...8.8.8.8"
			run.start = run.end - len(bytes.TrimLeft(text[run.start:run.end], "."))
		}
		number := bytes.TrimRight(text[run.start:run.end], ".")
		run.end = run.start + len(number)
		if bytes.Count(number, []byte(".")) == 3 && isPublic(number) && !isVersion(text, run) {
			spans = append(spans, run)
		}
	}
	return spans
}

var (
	beforeAddress = regexp.MustCompile(`(?i)(//|@|(\b|_)(ip|host|addr|address|node)\W{1,4})$`)
	afterAddress  = regexp.MustCompile(`^:\d`)
	beforeVersion = regexp.MustCompile(`(?i)([=<>~]=|\w-|(version|\bver|release|build|driver|firmware|cuda|cudnn|cublas|nccl|rccl|` +
		`rocm|\bhip|tensorrt|torch|python|triton|flashinfer|vllm|sglang|-cu\d+)[\s_"':=(]+)$`)
	afterVersion = regexp.MustCompile(`^([A-Za-z+]|\.(post|dev|rc|so|tar|whl))`)
)

// isVersion tells by its neighbours whether a number of four parts is a version. In doubt it is an address.
func isVersion(text []byte, number span) bool {
	before := text[max(number.start-48, 0):number.start]
	after := text[number.end:min(number.end+8, len(text))]
	if beforeAddress.Match(before) || afterAddress.Match(after) {
		return false
	}
	return !beginsWord(text, number.start) || beforeVersion.Match(before) || afterVersion.Match(after)
}

func publicIPv6(text []byte) []span {
	isHex := func(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
	var spans []span
	for _, run := range runsAround(text, ':', len("2001:db8::1"), isHex) {
		if text[run.end-1] == ':' && text[run.end-2] != ':' {
			run.end--
		}
		// The run can begin with the end of a word and its colon, as in "node:2001:db8::1".
		afterColon := run.start + bytes.IndexByte(text[run.start:run.end], ':') + 1
		if isPublic(text[run.start:run.end]) {
			spans = append(spans, run)
		} else if run.start > 0 && !isDigit(text[run.start]) && isPublic(text[afterColon:run.end]) {
			spans = append(spans, span{start: afterColon, end: run.end})
		}
	}
	return spans
}

package launch

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/inferencex/ixw/internal/domain"
)

var cases = map[string]struct {
	kind       domain.AttachmentKind
	text, want string
}{
	"a command": {domain.LaunchCommand, "\ufeffX_MODE=1 python3 -m engine serve org/model --host 0.0.0.0 --port 8888 --tp=4 \\\r\n --memory_use 0.90 --trust --bias -1 --sizes 1 2 --out /tmp/x\r\n",
		"--bias=-1|--memory-use=0.9|--sizes=1 2|--tp=4|--trust=true|X_MODE=1"},
	"JSON in a command": {domain.LaunchCommand, `serve --kv-config \{\"role\":\"both\"\,\"extra\":\{\"mp.port\":5555\,\"n\":2\}\} --spec '{"n": 3}'`,
		"--kv-config.extra.n=2|--kv-config.role=both|--spec.n=3"},
	"secrets": {domain.LaunchCommand, "HF_TOKEN=abc serve --api-key abc --note hf_" + strings.Repeat("a", 30) + " --max-tokens 5",
		"--api-key=***REDACTED***|--max-tokens=5|--note=***REDACTED***|HF_TOKEN=***REDACTED***"},
	"vLLM's log": {domain.ServerLog, "starting\n(pid=1) INFO non-default args: {'model': 'a/b', 'port': 1, 'seqs': 4, 'ops': ['+a', 'b, c'], " +
		"'kv': KVConfig(role='both', engine_id='x', rank=None, mode=<Mode.FULL: (2, 0)>), 'on': True}\x1b[0m\n",
		"--kv.mode=<Mode.FULL: (2, 0)>|--kv.role=both|--on=true|--ops=[+a, b, c]|--seqs=4"},
	"SGLang's log": {domain.ServerLog, "[10:40] server_args=ServerArgs(model_path='a/b', quantization=None, random_seed=7, api_key='abc', log_dir=None, fraction=0.8)",
		"--api-key=***REDACTED***|--fraction=0.8|--quantization=none"},
	"a log without a list": {domain.ServerLog, "server_args=self.args\n", ""},
	"an open quote":        {domain.LaunchCommand, "serve --a 'b", ""},
}

func TestArgumentsAreReadAsFlags(t *testing.T) {
	for name, c := range cases {
		read, err := Read(c.kind, strings.NewReader(c.text))
		got := strings.ReplaceAll(strings.TrimSpace(string(read.Options)), "\n", "|")
		if err != nil || got != c.want || read.Exhaustive != (name == "SGLang's log") {
			t.Errorf("%s: got %q (exhaustive: %v, %v), want %q", name, got, read.Exhaustive, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []domain.AttachmentKind{domain.LaunchCommand, domain.ServerLog} {
			read, err := Read(kind, strings.NewReader(text))
			if stored := string(read.Options); err != nil || !utf8.ValidString(stored) || strings.ContainsRune(stored, 0) {
				t.Errorf("%q cannot be stored: %v", stored, err)
			}
		}
	})
}

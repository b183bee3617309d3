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
		"--bias=-1|--memory-use=0.9|--sizes=1 2|--tensor-parallel-size=4|--trust=true|X_MODE=1"},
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

func optionsOf(t *testing.T, command string) domain.Options {
	t.Helper()
	read, err := Read(domain.LaunchCommand, strings.NewReader("vllm serve m "+command))
	if err != nil || read.Options == "" {
		t.Fatalf("%s gives no arguments: %v", command, err)
	}
	return read.Options
}

func TestSpellingIsNoDifference(t *testing.T) {
	for a, b := range map[string]string{
		`-tp 4 --dp-size=2`:                  `--data_parallel_size 2 --tensor-parallel-size 4`,
		`--c '{"sizes": [1, 2], "f": 0.90}'`: `--c=' { "f":0.9, "sizes":[1,2] }'`,
		`--c $'{\n  "a": 1\n}'`:              `--c.a 1`,
		`--on TRUE`:                          `--on`,
		`--trust > /tmp/log 2>&1 &`:          `--trust`,
		`--n 1 2>&1 | tee log`:               `--n 1`,
		`--extra a:1 --extra b=2`:            `--extra b=2 a:1`,
		`--peer 10.0.0.1:5000`:               `--peer localhost:5001`,
		`PORT=1 HOST=a`:                      `PORT=2 HOST=b`,
	} {
		if a, b := optionsOf(t, a), optionsOf(t, b); a != b {
			t.Errorf("%q differs from %q", a, b)
		}
	}
}

func TestNoDifferenceIsLost(t *testing.T) {
	long := "--sizes" + strings.Repeat(" 1024", 100)
	for a, b := range map[string]string{
		`--extra ignore_eos:true --extra n:1`: `--extra ignore_eos:false --extra n:1`,
		long + " 2048":                        long + " 4096",
		`--experts-per-token 4`:               `--experts-per-token 8`,
		`--image org/engine:20260531`:         `--image org/engine:20260601`,
	} {
		if optionsOf(t, a) == optionsOf(t, b) {
			t.Errorf("%q passes for %q", a, b)
		}
	}
}

func TestASecretIsMaskedUnderAnyName(t *testing.T) {
	for _, command := range []string{
		`MODELSCOPE_TOKEN=hunter2`, `NGC_KEY=hunter2`, `DB_PASS=hunter2`, `--admin-token hunter2`, `-e MY_PASSWORD=hunter2`,
		`--header 'Authorization: Basic hunter2'`, `-H x-api-key:hunter2`, `--env '["HF_TOKEN=hunter2"]'`,
		`--c '{"peers": [{"password": "hunter2"}]}'`, `--c $'{\n"token": "hunter2"}'`, `--api-key k=hunter2`, `--auth '{"bob": "hunter2"}'`,
	} {
		if got := string(optionsOf(t, command)); strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %q", command, got)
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

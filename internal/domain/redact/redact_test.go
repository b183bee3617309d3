package redact

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// filler makes tokens at run time, so that no scanner takes this file for a leak.
var filler = strings.Repeat("aB3", 12)

func TestSecretsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"HF_TOKEN=hf_" + filler + " next":                  "HF_TOKEN=# next",
		"ghp_" + filler + ",github_pat_" + filler + "_x":   "#,#",
		"id AKIA" + strings.Repeat("A7", 8):                "id #",
		"AWS_SECRET_ACCESS_KEY=" + filler + "/+":           "AWS_SECRET_ACCESS_KEY=#",
		"xoxb-123-" + filler:                               "#",
		"key 'sk-proj-" + filler + "'":                     "key '#'",
		"\x1b[32msk-" + filler:                             "\x1b[32m#",
		"vllm serve --api-key hunter2 --port 1":            "vllm serve --api-key # --port 1",
		"redis://:p@ss@10.0.0.1:6379/0":                    "redis://:#@10.0.0.1:6379/0",
		"https://user:ghp_" + filler + "@example.com/a":    "https://user:#@example.com/a",
		"gpu-7.sub1.vcn2.oraclevcn.com:8000":               "gpu-7.#:8000",
		"from 203.0.113.9.":                                "from #.",
		"trying...203.0.113.9":                             "trying...#",
		"http://198.51.100.7:8000/metrics|198.51.100.8":    "http://#:8000/metrics|#",
		"worker-198.51.100.7:80 node-198.51.100.7":         "worker-#:80 node-#",
		"[2001:db8::7]:443 node:2001:db8:0:1:2:3:4:5: bad": "[#]:443 node:#: bad",
	} {
		if got := Text(text); got != strings.ReplaceAll(want, "#", Mark) {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsNoSecretStays(t *testing.T) {
	for _, text := range []string{
		"127.0.0.1:8000 10.1.2.3 172.16.0.9 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 255.255.255.0 ::1 fe80::1234:5678 fd00:1234::1",
		"version 1.2.3.4, v1.2.3.4, NCCL 2.27.5.1, \"driver_version\": \"6.14.14.1\", nvidia-cublas-cu12==12.8.4.1",
		"nvidia-cudnn-cu12     9.10.2.21, pkg-1.2.3.4, libx.so.1.2.3.4, 1.2.3.4.5, 0.4.9.1.post2, 6.4.1.60401, 2.9.1.1+cu128",
		"task-specific-settings-of-the-run hf_overrides http://localhost:8888/a@b 2026-05-30 09:37:36.123 aa:bb:cc:dd:ee:ff",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	if got := Setting("router_version", "1.2.3.4") + Setting("router_name", "1.2.3.4"); got != "1.2.3.4"+Mark {
		t.Errorf("settings became %q", got)
	}
}

func TestPiecesAddUpToTheMaskedWholeWhereverTheyAreCut(t *testing.T) {
	line := "é🙂 hf_" + filler + " version 1.2.3.4 ftp://a:b@203.0.113.9\n"
	for shift := range len(line) {
		text := strings.Repeat(" ", pieceBytes-shift) + line + line
		file := NewFile(strings.NewReader(text), int64(len(text)))
		pieces := make([]string, file.Pieces())
		for _, i := range []int{1, 0, 1} {
			piece, err := file.Piece(i)
			if err != nil || !utf8.Valid(piece) {
				t.Fatalf("shift %d, piece %d: %v, or a character is cut", shift, i, err)
			}
			pieces[i] = string(piece)
		}
		if got := strings.TrimLeft(strings.Join(pieces, ""), " "); got != Text(line+line) {
			t.Fatalf("shift %d: %q", shift, got)
		}
	}
}

func TestAnImageLosesOnlyItsCredentials(t *testing.T) {
	for image, want := range map[string]string{
		"docker://ubuntu:22.04@sha256:abc":      "docker://ubuntu:22.04@sha256:abc",
		"203.0.113.9:5000/engine:1.2.3.4":       "203.0.113.9:5000/engine:1.2.3.4",
		"docker://me:pw@host/engine@sha256:abc": "docker://me:" + Mark + "@host/engine@sha256:abc",
	} {
		if got := Credentials(image); got != want {
			t.Errorf("%s is shown as %s", image, got)
		}
	}
}

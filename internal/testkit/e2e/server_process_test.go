package e2e

import (
	"bufio"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A serverProcess is a real "ixw serve" whose log is kept. Its warehouse sends requests to it.
type serverProcess struct {
	*warehouse
	process *exec.Cmd
	stdout  *bufio.Scanner
	logPath string
}

// launchServer returns before the server is up, so that several can start at once.
func (w *warehouse) launchServer(flags ...string) *serverProcess {
	w.Helper()
	own := *w
	s := &serverProcess{warehouse: &own, logPath: filepath.Join(w.TempDir(), "log")}
	s.process = w.command(slices.Concat([]string{"serve"}, flags, []string{"--addr=127.0.0.1:0"})...)
	log, logErr := os.Create(s.logPath)
	stdout, pipeErr := s.process.StdoutPipe()
	s.process.Stderr, s.stdout = log, bufio.NewScanner(stdout)
	if err := errors.Join(logErr, pipeErr, s.process.Start(), log.Close()); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = s.process.Wait() })
	return s
}

// await returns once the server answers, with its greeting.
func (s *serverProcess) await() (greeting string) {
	s.Helper()
	for s.stdout.Scan() {
		greeting += s.stdout.Text() + "\n"
		if match := servingLine.FindStringSubmatch(s.stdout.Text()); match != nil {
			s.baseURL = match[1]
			return greeting
		}
	}
	s.Fatalf("ixw serve ended after:\n%s%s", greeting, s.log())
	return ""
}

func (w *warehouse) startServer(flags ...string) *serverProcess {
	w.Helper()
	s := w.launchServer(flags...)
	s.await()
	return s
}

func (s *serverProcess) log() string {
	s.Helper()
	content, err := os.ReadFile(s.logPath)
	if err != nil {
		s.Fatal(err)
	}
	return string(content)
}

func (w *warehouse) statusOf(path string, header ...string) int {
	w.Helper()
	r, _ := w.request(http.MethodGet, path, header...)
	return r.status
}

// scrape returns each sample of /metrics by its name and labels.
func (w *warehouse) scrape() map[string]float64 {
	w.Helper()
	_, body := w.request(http.MethodGet, "/metrics")
	samples := map[string]float64{}
	for line := range strings.Lines(string(body)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		space := strings.LastIndexByte(line, ' ')
		value, err := strconv.ParseFloat(strings.TrimSpace(line[space+1:]), 64)
		if err != nil {
			w.Fatalf("/metrics has the line %q", line)
		}
		samples[line[:space]] = value
	}
	return samples
}

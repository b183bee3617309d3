package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
)

// A subject is the ixw binary on one database, with its server once that is started.
type subject struct {
	binary, databaseURL string
	server              *exec.Cmd
	baseURL             string
}

func (s *subject) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.binary, args...)
	command.Env = []string{"DATABASE_URL=" + s.databaseURL} // and so no token
	return command
}

func (s *subject) run(ctx context.Context, args ...string) error {
	if output, err := s.command(ctx, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("ixw %s: %w: %.2000s", args[0], err, output)
	}
	return nil
}

var ownAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func (s *subject) serve(ctx context.Context) error {
	// The limiter stays on, as in production, but out of one client's reach.
	s.server = s.command(ctx, "serve", "--addr", "127.0.0.1:0", "--rate-limit", "1000000000")
	s.server.Stderr = os.Stderr
	welcome, err := s.server.StdoutPipe()
	if err = errors.Join(err, s.server.Start()); err != nil {
		return err
	}
	for lines := bufio.NewScanner(welcome); lines.Scan(); {
		if s.baseURL = ownAddress.FindString(lines.Text()); s.baseURL != "" {
			return nil
		}
	}
	return errors.New("ixw serve ended before it named its address")
}

func (s *subject) stop() {
	if s.server != nil && s.server.Process != nil {
		_ = s.server.Process.Kill()
		_ = s.server.Wait()
	}
}

var client = &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 16}}

// get returns a reply's body as it is sent.
func (s *subject) get(ctx context.Context, path, encoding string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.baseURL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", encoding)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body := make([]byte, max(response.ContentLength, 0))
	if _, err = io.ReadFull(response.Body, body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: status %d: %.300s", path, response.StatusCode, body)
	}
	return body, err
}

var peakResident = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakMiB returns the server's largest resident size so far, or 0 where the system does not tell.
func (s *subject) peakMiB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.server.Process.Pid))
	found := peakResident.FindSubmatch(status)
	if found == nil {
		return 0
	}
	kiB, _ := strconv.ParseFloat(string(found[1]), 64)
	return kiB / 1024
}

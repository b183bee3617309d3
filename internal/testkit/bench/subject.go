package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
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
	s.server = s.command(ctx, "serve", "--addr", "127.0.0.1:0", "--rate-limit", "1000000000", "--trusted-proxies", "127.0.0.1")
	var logged bytes.Buffer
	s.server.Stderr = &logged
	welcome, err := s.server.StdoutPipe()
	if err = errors.Join(err, s.server.Start()); err != nil {
		return err
	}
	for lines := bufio.NewScanner(welcome); lines.Scan(); {
		if s.baseURL = ownAddress.FindString(lines.Text()); s.baseURL != "" {
			return nil
		}
	}
	s.stop()
	return fmt.Errorf("ixw serve ended before it named its address: %s", &logged)
}

func (s *subject) stop() {
	if s.server != nil && s.server.Process != nil {
		_ = s.server.Process.Kill()
		_ = s.server.Wait()
	}
	s.server = nil
}

var client = &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: manyReaders}}

var errRefused = errors.New("the server has no room")

// get returns a reply's body as it is sent. The server takes each reader for a client of its own.
func (s *subject) get(ctx context.Context, path, encoding string, reader int) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.baseURL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", encoding)
	request.Header.Set("X-Forwarded-For", fmt.Sprint("192.0.2.", 1+reader))
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body := bytes.NewBuffer(make([]byte, 0, response.ContentLength+1+bytes.MinRead))
	if _, err := body.ReadFrom(response.Body); err != nil {
		return nil, err
	}
	switch {
	case response.StatusCode == http.StatusOK:
		return body.Bytes(), nil
	case response.Header.Get("Retry-After") != "":
		return nil, fmt.Errorf("GET %.100s: %w", path, errRefused)
	}
	return nil, fmt.Errorf("GET %.100s: status %d: %.300s", path, response.StatusCode, body)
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

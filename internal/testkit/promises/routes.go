package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

const routesFile = "openapi.json"

func recordRoutes(ctx context.Context, b build, dir string) error {
	description, err := describedBy(ctx, b.binary)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, description, "", "\t"); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, routesFile), indented.Bytes(), 0o644)
}

func checkRoutes(ctx context.Context, b build, dir string) ([]string, error) {
	released, err := os.ReadFile(filepath.Join(dir, routesFile))
	if err != nil {
		return nil, err
	}
	present, err := describedBy(ctx, b.binary)
	if err != nil {
		return nil, err
	}
	return routeBreaks(released, present)
}

var ownAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// describedBy serves an empty database for as long as it takes to get the OpenAPI description.
func describedBy(ctx context.Context, binary string) (description []byte, err error) {
	dir, err := os.MkdirTemp("", "ixw-promises-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	server := exec.CommandContext(ctx, binary, "serve", "--addr", "127.0.0.1:0")
	server.Env = append(os.Environ(), "IXW_DATA_DIR="+dir, "DATABASE_URL=", "IXW_READ_DATABASE_URL=", "GITHUB_TOKEN=", "GH_TOKEN=")
	server.Stderr = os.Stderr
	welcome, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait()) }()

	for lines := bufio.NewScanner(welcome); lines.Scan(); {
		if address := ownAddress.FindString(lines.Text()); address != "" {
			return download(ctx, address+"/api/openapi.json")
		}
	}
	return nil, errors.New("ixw serve ended before it named its address")
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

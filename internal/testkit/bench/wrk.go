package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// A load is what wrk saw over 16 connections.
type load struct {
	perSecond float64
	p99       time.Duration
	errors    int
}

var (
	wrkRate   = regexp.MustCompile(`Requests/sec:\s+([\d.]+)`)
	wrkP99    = regexp.MustCompile(`\s99%\s+(\S+)`)
	wrkErrors = regexp.MustCompile(`(?:connect|read|write|timeout|responses:) (\d+)`)
)

// sendLoad asks for url over and over, for a time or, if there is any, until the work meanwhile is done.
func sendLoad(ctx context.Context, url string, atMost time.Duration, meanwhile func() error) (l load, err error) {
	var output bytes.Buffer
	wrk := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", "16", "--duration", fmt.Sprint(int(atMost.Seconds())),
		"--timeout", "10", "--latency", "--header", "Accept-Encoding: gzip", url)
	wrk.Stdout, wrk.Stderr = &output, &output
	if err := wrk.Start(); err != nil {
		return l, err
	}
	if meanwhile != nil {
		err = meanwhile()
		_ = wrk.Process.Signal(os.Interrupt) // It may have reached its limit.
	}
	err = errors.Join(err, wrk.Wait())
	rate, p99 := wrkRate.FindStringSubmatch(output.String()), wrkP99.FindStringSubmatch(output.String())
	if err != nil || rate == nil || p99 == nil {
		return l, errors.Join(err, fmt.Errorf("wrk printed: %s", &output))
	}
	for _, found := range wrkErrors.FindAllStringSubmatch(output.String(), -1) {
		n, _ := strconv.Atoi(found[1])
		l.errors += n
	}
	l.perSecond, _ = strconv.ParseFloat(rate[1], 64)
	l.p99, err = time.ParseDuration(p99[1])
	return l, err
}

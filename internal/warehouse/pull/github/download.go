package github

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	stated "github.com/inferencex/ixw/internal/domain/limits"
	"github.com/inferencex/ixw/internal/spool"
)

// Download calls use with an artifact's zip, once that has arrived whole and
// matches its digest. A zip above the limit is a domain.ErrInvalid.
func (c *Client) Download(ctx context.Context, a Artifact, limit stated.Limit, use func(zip io.ReaderAt, size int64)) (err error) {
	maxBytes, tooLarge := limit.Max, limit.Err()
	if a.Size > maxBytes {
		return tooLarge
	}
	file, err := spool.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	r := request{step: domain.StepDownload, path: fmt.Sprintf("actions/artifacts/%d/zip", a.ID)}
	return c.retry(ctx, r, func() error {
		link, err := c.send(ctx, r) // A link lasts a minute, so each try asks for its own.
		if err != nil {
			return err
		}
		hash := sha256.New()
		size, err := c.fetchLink(ctx, link.header.Get("Location"), io.MultiWriter(io.NewOffsetWriter(file, 0), hash), maxBytes+1)
		switch digest := fmt.Sprintf("sha256:%x", hash.Sum(nil)); {
		case err != nil:
			return fmt.Errorf("downloading %s: %w", a.Name, withoutURL(err))
		case size > maxBytes:
			return tooLarge
		case strings.HasPrefix(a.Digest, "sha256:") && !strings.EqualFold(a.Digest, digest):
			return fmt.Errorf("the download of %s does not match its digest", a.Name)
		case a.Digest == "" && size < a.Size && !isZip(file, size):
			return fmt.Errorf("the download of %s ends after %d of %d bytes", a.Name, size, a.Size)
		}
		use(file, size)
		return nil
	})
}

func isZip(content io.ReaderAt, size int64) bool {
	_, err := zip.NewReader(content, size)
	return err == nil || errors.Is(err, zip.ErrInsecurePath)
}

// fetchLink treats any refusal as passing: the link may just have expired, and says nothing of the artifact.
func (c *Client) fetchLink(ctx context.Context, link string, into io.Writer, limit int64) (int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.options.Timeout, func() { cancel(fmt.Errorf("nothing arrived for %s", c.options.Timeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return 0, err
	}
	response, err := c.downloads.Do(request)
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return 0, errors.New("the download host answered " + statusText(response.StatusCode))
	}
	size, err := io.Copy(io.MultiWriter(into, progress(func() { stall.Reset(c.options.Timeout) })), io.LimitReader(response.Body, limit))
	if err != nil {
		return size, cmp.Or(context.Cause(ctx), err)
	}
	return size, nil
}

// progress is called for each piece that arrives.
type progress func()

func (p progress) Write(piece []byte) (int, error) { p(); return len(piece), nil }

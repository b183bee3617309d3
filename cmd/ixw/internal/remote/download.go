package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// Download copies an export of points or evals to out, however long it takes. The server bounds that.
func (s *Server) Download(ctx context.Context, list string, query url.Values, contentType string, out io.Writer) error {
	target := s.base.JoinPath(list)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	patient := &http.Client{Transport: s.client.Transport}
	response, err := patient.Do(request)
	if err != nil {
		return fmt.Errorf("IXW_SERVER: no answer from %s: %w", s.base.Host, errors.Unwrap(err)) // without the URL, which may hold a password
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != contentType {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // The status says enough without it.
		return s.refusal(response.StatusCode, body)
	}
	if _, err := io.Copy(out, response.Body); err != nil {
		return fmt.Errorf("the export from %s is incomplete: %w", s.base.Host, err)
	}
	return nil
}

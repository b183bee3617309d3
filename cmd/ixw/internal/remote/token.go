package remote

import (
	"net/http"
	"net/url"
)

// withToken sends the read token to one origin, so that no redirect can take it to another port, scheme or host.
type withToken struct {
	origin *url.URL
	token  string
}

func (t withToken) RoundTrip(request *http.Request) (*http.Response, error) {
	atOrigin := request.URL.Scheme == t.origin.Scheme && request.URL.Host == t.origin.Host
	// A password in IXW_SERVER has set the header already.
	if t.token != "" && atOrigin && request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

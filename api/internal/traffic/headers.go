package traffic

import "net/http"

// These values are shared by all replies, which saves an allocation each.
var (
	noSniff        = []string{"nosniff"}
	anyOrigin      = []string{"*"}
	exposedHeaders = []string{"ETag, Retry-After, X-Request-Id"}
)

// readsByPost says whether a route takes POST only because its question needs a body.
func readsByPost(path string) bool {
	switch path {
	case "/graphql", "/mcp", "/api/gpu-metrics", "/api/v2/comparisons", "/api/v2/standings":
		return true
	}
	return false
}

func onlyReads(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodPost && readsByPost(r.URL.Path)
}

// allowOtherOrigins opens reads to every page. The permission does not depend on the
// request's origin, so a shared cache can keep one copy for all.
func allowOtherOrigins(header http.Header, r *http.Request) (isPreflight bool) {
	if onlyReads(r) {
		header["Access-Control-Allow-Origin"] = anyOrigin
		if r.Header["Origin"] != nil {
			header["Access-Control-Expose-Headers"] = exposedHeaders
		}
	}
	if r.Method != http.MethodOptions {
		return false
	}
	methods := "GET, HEAD"
	if readsByPost(r.URL.Path) {
		methods += ", POST"
	}
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Allow-Methods", methods)
	header.Set("Access-Control-Allow-Headers", "*")
	header.Set("Access-Control-Max-Age", "86400")
	return true
}

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const proxyConfig = "../../../deploy/nginx/ixw.conf"

// behindTheProxy picks the APIs. The pages would hide the dashboard's own, and the probes and metrics are not for the public.
// Only the dashboard has caches for invalidate to empty.
func behindTheProxy(path string) bool {
	return strings.HasPrefix(path, "/api/") && path != "/api/v1/invalidate" || strings.HasPrefix(path, "/graphql")
}

func TestTheProxyListsExactlyTheAPIRoutes(t *testing.T) {
	t.Parallel()
	config, err := os.ReadFile(proxyConfig)
	if err != nil {
		t.Fatal(err)
	}
	var served []string
	for _, route := range newWarehouse(t).servedRoutes() {
		served = append(served, examplePath(route))
	}
	proxied := map[string]bool{}
	for _, line := range regexp.MustCompile(`(?m)^\s*([~/]\S+) \$?ixw\w*;$`).FindAllStringSubmatch(string(config), -1) {
		pattern, isPattern := strings.CutPrefix(line[1], "~")
		if !isPattern {
			pattern = "^" + regexp.QuoteMeta(pattern) + "$"
		}
		matches := regexp.MustCompile(pattern).MatchString
		if !slices.ContainsFunc(served, matches) {
			t.Errorf("deploy/nginx/ixw.conf lists %s, which ixw does not serve", line[1])
		}
		for _, path := range served {
			proxied[path] = proxied[path] || matches(path)
		}
	}
	for _, path := range served {
		if proxied[path] != behindTheProxy(path) {
			t.Errorf("deploy/nginx/ixw.conf sends %s to ixw: %v, want the opposite", path, proxied[path])
		}
	}
}

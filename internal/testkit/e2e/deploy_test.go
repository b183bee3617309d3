//go:build deploy

package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	f "github.com/inferencex/ixw/internal/testkit/fixture"
	"github.com/inferencex/ixw/internal/testkit/githubtest"
	"github.com/inferencex/ixw/internal/testkit/pgtest"
)

// startNginx runs the shipped config with only its three addresses changed, and points the warehouse's requests at it.
func (w *warehouse) startNginx(ixwURL, dashboardURL string) {
	w.Helper()
	free := httptest.NewServer(nil)
	free.Close()
	host := func(url string) string { return strings.TrimPrefix(url, "http://") }
	shipped, err := os.ReadFile(proxyConfig)
	site := strings.NewReplacer("127.0.0.1:8080", host(ixwURL), "127.0.0.1:3000", host(dashboardURL), "listen 80", "listen "+host(free.URL)).Replace(string(shipped))
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += kind + "_temp_path temp;\n"
	}
	dir := w.TempDir()
	config := "daemon off; master_process off; pid pid; events {} http { access_log off;\n" + site + "}"
	nginx := exec.CommandContext(w.Context(), "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = os.Stderr
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600), nginx.Start()); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = nginx.Wait() })
	w.eventually("nginx listening", func() bool {
		conn, err := (&net.Dialer{}).DialContext(w.Context(), "tcp", host(free.URL))
		return err == nil && conn.Close() == nil
	})
	w.baseURL = free.URL
}

func TestDeployNginxSendsTheAPIToIxwAndTheRestToTheDashboard(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.env = append(w.env, "IXW_ADMIN_TOKEN="+adminToken)
	ixw := w.startServer("--trusted-proxies=127.0.0.1", "--log-requests")
	dashboard := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusTeapot) }))
	defer dashboard.Close()
	w.startNginx(ixw.baseURL, dashboard.URL)

	for _, route := range w.servedRoutes() {
		r, _ := w.request(route.Method, examplePath(route))
		if fromIxw := r.Get("X-Request-Id") != ""; fromIxw != behindTheProxy(route.Path) || !fromIxw && r.status != http.StatusTeapot && route.Path != "/metrics" {
			t.Errorf("%s %s: status %d, answered by ixw: %v", route.Method, route.Path, r.status, fromIxw)
		}
	}
	for _, path := range []string{"/calculator", "/api", "/api/v1/overview", "/api/v1/datasets", "/api/v1/benchmarks/other", "/_next/static/a.js"} {
		if status := w.statusOf(path); status != http.StatusTeapot {
			t.Errorf("%s: status %d, want the dashboard's", path, status)
		}
	}

	for path, want := range map[string]int{"/readyz": http.StatusOK, "/metrics": http.StatusNotFound} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, w.baseURL+path, nil)
		request.Host = "review.example.com"
		if response, err := rawClient.Do(request); err != nil || response.Body.Close() != nil || response.StatusCode != want {
			t.Errorf("%s of the review pages' host: %v and %v, want status %d", path, response, err, want)
		}
	}

	w.post(http.StatusOK, "runs", run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)).Zip(t))
	w.get(latest).each("conc").are(4)
	first, _ := w.request(http.MethodGet, latest, "Accept-Encoding", "br")
	if again := w.statusOf(latest, "Accept-Encoding", "br", "If-None-Match", first.Get("ETag")); first.Get("Content-Encoding") != "br" || again != http.StatusNotModified {
		t.Errorf("a reply has the headers %v, and with its ETag the status %d", first.Header, again)
	}
	if id := first.Get("X-Request-Id"); len(id) != 32 || !strings.Contains(ixw.log(), "request_id="+id) {
		t.Errorf("the request id %q is not nginx's, or is not in ixw's log", id)
	}
}

// There is no cluster, so each pod of the chart is run as a process, with its own arguments and secrets.
func TestDeployTheChartsPodsStartAndPassTheirProbes(t *testing.T) {
	t.Parallel()
	github := githubtest.New(t)
	github.Add(run(f.Official(1, "2026-09-01"), f.Sweep(nil, 4)))
	helm := exec.CommandContext(t.Context(), "helm", "template", "../../../deploy/helm/ixw", "--values=-")
	helm.Stderr, helm.Stdin = os.Stderr, strings.NewReader(string(f.Bytes(J{"image": "ixw:example", "trustedProxies": []string{"10.0.0.0/8"},
		"sync":    J{"extraArgs": []string{"--comment"}},
		"secrets": J{"DATABASE_URL": pgtest.EmptyURL(t), "GITHUB_TOKEN": githubtest.Token},
		"env":     J{"GITHUB_API_URL": github.URL, "IXW_REGISTRIES": "none"}})))
	rendered, err := helm.Output()
	if err != nil {
		t.Fatal(err)
	}

	w := &warehouse{T: t}
	var containers []value
	for document := range strings.SplitSeq(strings.TrimPrefix(string(rendered), "---\n"), "\n---\n") {
		var content any
		if err := yaml.Unmarshal([]byte(document), &content); err != nil {
			t.Fatal(err)
		}
		switch resource := w.parse(string(f.Bytes(content))); resource.at("kind").text() {
		case "Deployment":
			containers = append(containers, resource.at("spec template spec containers 0"))
		case "Secret":
			for name, encoded := range resource.at("data").data.(J) {
				secret, _ := base64.StdEncoding.DecodeString(encoded.(string))
				w.env = append(w.env, fmt.Sprintf("%s=%s", name, secret))
			}
		}
	}
	if len(containers) != 2 {
		t.Fatalf("the chart has %d deployments, want the API's and the sync's", len(containers))
	}

	var pods []*serverProcess
	for _, container := range containers {
		pod := &warehouse{T: t, env: slices.Clone(w.env)}
		for _, setting := range container.at("env").items() {
			pod.env = append(pod.env, setting.at("name").text()+"="+setting.at("value").text())
		}
		container.at("args 0").is("serve")
		var flags []string
		for _, flag := range container.at("args").items()[1:] {
			flags = append(flags, flag.text())
		}
		pods = append(pods, pod.launchServer(flags...))
	}
	for i, pod := range pods {
		pod.await()
		for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
			if status := pod.statusOf(containers[i].at(probe + " httpGet path").text()); status != http.StatusOK {
				t.Errorf("%s: status %d", probe, status)
			}
		}
	}
	pods[0].awaitRun(1, 1)
}

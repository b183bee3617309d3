package main

import (
	"cmp"
	"fmt"
	"net"
	"os"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/demo"
	"github.com/inferencex/ixw/internal/domain"
)

func ownURL(addr net.Addr) string {
	if tcp, isTCP := addr.(*net.TCPAddr); isTCP && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", tcp.Port)
	}
	return "http://" + addr.String()
}

func (a *app) welcome(addr net.Addr, options serveOptions) *terminal.Text {
	base := ownURL(addr)
	t := &terminal.Text{}
	t.Linef("Database: %s", a.database)
	switch repo := cmp.Or(a.getenv("IXW_REPO"), domain.DefaultRepo); {
	case options.sync:
		t.Linef("GitHub: polling %s every %s", repo, options.syncEvery)
	case a.usesGitHub():
		t.Linef("GitHub: pulling runs of %s when they are asked for", repo)
	case !a.demo:
		t.Linef("GitHub: not used, since GITHUB_TOKEN is not set, nor a GitHub App")
	}
	if options.following.address != "" {
		t.Linef("Following: %s, every %s", options.following.source, options.following.every)
	}
	if a.setting("IXW_READ_TOKEN") != "" {
		t.Linef("Private: readers need IXW_READ_TOKEN, which a browser asks for as the password")
	}
	t.Linef("Serving on %s (Ctrl-C stops it)", base)
	if !a.demo {
		return t
	}
	t.Blank()
	t.Table("  ", [][]string{
		{"Start here", base + "/"},
		{"An image bump against its baseline", base + "/inference?unofficialRun=" + demo.ImageBump},
		{"The same as JSON", base + "/api/v2/runs/" + demo.ImageBump + "/comparison"},
		{"A synthetic agentic run, with traces", base + "/inference?unofficialRun=" + demo.Agentic},
		{"Ask your own questions", base + "/graphql"},
		{"What the dashboard reads", base + "/api/v1/benchmarks?model=Qwen-3.5-397B-A17B"},
	})
	t.Blank()
	t.Linef("In another terminal, try:")
	t.Blank()
	t.Linef("  %s compare --demo %s", os.Args[0], demo.ImageBump)
	return t
}

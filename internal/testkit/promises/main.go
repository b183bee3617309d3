// Command promises checks that programs written against the last release keep working: it compares
// the exported Go API, the flags and the OpenAPI routes with those in the folder "released".
// With -record it makes the present ones the baseline.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// A build is one version of ixw.
type build struct {
	source, binary string
}

// A promise is one public surface.
type promise struct {
	name string
	// record writes a build's surface to a folder, and check compares it with what is there.
	record func(ctx context.Context, b build, dir string) error
	check  func(ctx context.Context, b build, dir string) (breaks []string, err error)
}

var promises = []promise{
	{name: "Go API", record: recordAPI, check: checkAPI},
	{name: "flags", record: recordFlags, check: checkFlags},
	{name: "routes", record: recordRoutes, check: checkRoutes},
}

func main() {
	var b build
	flag.StringVar(&b.source, "source", ".", "the root of the source")
	flag.StringVar(&b.binary, "ixw", "bin/ixw", "the binary that was built from it")
	dir := flag.String("released", filepath.Join("internal", "testkit", "promises", "released"), "the folder of the baselines")
	record := flag.Bool("record", false, "replace the baselines")
	flag.Parse()

	log.SetFlags(0)
	if *record {
		recordAll(context.Background(), b, *dir)
	} else if !checkAll(context.Background(), b, *dir) {
		os.Exit(1)
	}
}

func recordAll(ctx context.Context, b build, dir string) {
	for _, p := range promises {
		if err := p.record(ctx, b, dir); err != nil {
			log.Fatalf("recording the %s: %v", p.name, err)
		}
	}
}

func checkAll(ctx context.Context, b build, dir string) (kept bool) {
	kept = true
	for _, p := range promises {
		breaks, err := p.check(ctx, b, dir)
		if err != nil {
			log.Fatalf("checking the %s: %v", p.name, err)
		}
		if len(breaks) == 0 {
			fmt.Printf("ok    %s\n", p.name)
			continue
		}
		kept = false
		fmt.Printf("FAIL  %s, against the last release:\n", p.name)
		for _, line := range breaks {
			fmt.Println("      " + line)
		}
	}
	return kept
}

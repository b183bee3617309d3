package main

import (
	"bytes"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// apiFolder holds the export data of each package's outline, under its folder's name.
const apiFolder, apiSuffix = "go", ".export"

// An api is the packages that another module can import, by folder.
type api map[string]*types.Package

func loadAPI(ctx context.Context, source string) (api, error) {
	config := &packages.Config{Context: ctx, Dir: source, Mode: packages.NeedName}
	all, err := packages.Load(config, "./...")
	if err != nil {
		return nil, err
	}
	var public []string
	for _, p := range all {
		if p.Name != "main" && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			public = append(public, p.PkgPath)
		}
	}
	config.Mode = packages.NeedName | packages.NeedTypes | packages.NeedModule
	typed, err := packages.Load(config, public...)
	if err != nil {
		return nil, err
	}
	loaded := api{}
	for _, p := range typed {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		loaded[strings.TrimPrefix(p.PkgPath, p.Module.Path+"/")] = p.Types
	}
	return loaded, nil
}

func recordAPI(ctx context.Context, b build, dir string) error {
	present, err := loadAPI(ctx, b.source)
	if err != nil {
		return err
	}
	return present.write(filepath.Join(dir, apiFolder))
}

func checkAPI(ctx context.Context, b build, dir string) ([]string, error) {
	released, err := readAPI(filepath.Join(dir, apiFolder))
	if err != nil {
		return nil, err
	}
	present, err := loadAPI(ctx, b.source)
	if err != nil {
		return nil, err
	}
	return apiBreaks(released, present), nil
}

func (a api) write(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for folder, p := range a {
		var data bytes.Buffer
		if err := gcexportdata.Write(&data, token.NewFileSet(), outlineOf(p)); err != nil {
			return err
		}
		name := strings.ReplaceAll(folder, "/", "+") + apiSuffix
		if err := os.WriteFile(filepath.Join(dir, name), data.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func readAPI(dir string) (api, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	read := api{}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		folder := strings.ReplaceAll(strings.TrimSuffix(file.Name(), apiSuffix), "+", "/")
		read[folder], err = gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, outlinePath)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return read, nil
}

// apiBreaks takes what readAPI returns. It also lists new exports, since each is a promise for good.
func apiBreaks(released, present api) (breaks []string) {
	for _, folder := range slices.Sorted(maps.Keys(released)) {
		if present[folder] == nil {
			breaks = append(breaks, folder+": the package is gone")
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(present)) {
		if released[folder] == nil {
			breaks = append(breaks, folder+": a new package belongs in an internal folder")
			continue
		}
		for _, change := range apidiff.Changes(released[folder], outlineOf(present[folder])).Changes {
			if !change.Compatible {
				breaks = append(breaks, folder+": "+change.Message)
			} else if isNewExport(present[folder], change.Message) {
				breaks = append(breaks, folder+": "+change.Message+", but a new export belongs in an internal folder")
			}
		}
	}
	return breaks
}

// memberOwner finds T in apidiff's messages about "T.Field" and "(*T).Method".
var memberOwner = regexp.MustCompile(`^[(*]*(\w+)\)?\.`)

// isNewExport lets an internal type grow though a public alias names it.
func isNewExport(p *types.Package, message string) bool {
	if !strings.HasSuffix(message, ": added") {
		return false
	}
	match := memberOwner.FindStringSubmatch(message)
	if match == nil {
		return true
	}
	owner, isType := p.Scope().Lookup(match[1]).(*types.TypeName)
	return !isType || !owner.IsAlias()
}

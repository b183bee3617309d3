// Package explorer serves GraphiQL from the binary, with the example queries.
package explorer

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
)

// AssetRoute is where ServeAsset belongs.
const AssetRoute = "/graphql/:name"

// policy has the browser refuse any outside request. GraphiQL sets styles inline, and its fonts are data URLs.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; img-src 'self' data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed page.html explorer.js explorer.css vendored
var embedded embed.FS

// An example is a query file, whose first line is a comment with its question.
type example struct {
	Question string `json:"question"`
	Query    string `json:"query"`
}

// Page returns the handler of the page, which offers the files of queries/.
func Page(queries fs.FS) (echo.HandlerFunc, error) {
	names, err := fs.Glob(queries, "queries/*.graphql")
	if err != nil {
		return nil, err
	}
	var examples []example
	for _, name := range names {
		query, err := fs.ReadFile(queries, name)
		if err != nil {
			return nil, err
		}
		question, _, _ := strings.Cut(strings.TrimPrefix(string(query), "# "), "\n")
		examples = append(examples, example{question, string(query)})
	}
	layout, err := template.ParseFS(embedded, "page.html")
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	return func(c echo.Context) error {
		c.Response().Header().Set("Content-Security-Policy", policy)
		c.Response().Header().Set("Cache-Control", "no-cache")
		return c.HTMLBlob(http.StatusOK, page.Bytes())
	}, layout.Execute(&page, examples)
}

type asset struct {
	plain, gzipped []byte
	hash           string
}

// assets are compressed when first asked for, since most servers never are.
var assets = sync.OnceValues(func() (map[string]asset, error) {
	all := map[string]asset{}
	return all, fs.WalkDir(embedded, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || contentTypes[path.Ext(name)] == "" {
			return err
		}
		plain, readErr := embedded.ReadFile(name)
		var gzipped bytes.Buffer
		writer := gzip.NewWriter(&gzipped)
		_, writeErr := writer.Write(plain)
		err = errors.Join(readErr, writeErr, writer.Close())
		all[path.Base(name)] = asset{plain, gzipped.Bytes(), fmt.Sprintf("%.12x", sha256.Sum256(plain))}
		return err
	})
})

var contentTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".txt": "text/plain; charset=utf-8"}

// ServeAsset answers with a script, a style sheet or the licences.
func ServeAsset(c echo.Context) error {
	all, err := assets()
	if err != nil {
		return err
	}
	a, found := all[c.Param("name")]
	if !found {
		return echo.ErrNotFound
	}
	header, content := c.Response().Header(), a.plain
	if strings.Contains(c.Request().Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		content = a.gzipped
	}
	header.Set("Content-Type", contentTypes[path.Ext(c.Param("name"))])
	header.Set("Cache-Control", "no-cache")
	header.Set("Vary", "Accept-Encoding")
	header.Set("ETag", `W/"`+a.hash+`"`)
	http.ServeContent(c.Response(), c.Request(), "", time.Time{}, bytes.NewReader(content))
	return nil
}

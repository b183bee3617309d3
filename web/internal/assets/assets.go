// Package assets serves the pages' style sheets, scripts and icon.
package assets

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"
)

// Route is where Serve belongs.
const Route = "/assets/:name"

//go:embed files
var embedded embed.FS

type asset struct {
	content []byte
	hash    string
}

var all = func() map[string]asset {
	assets := map[string]asset{}
	entries, _ := fs.ReadDir(embedded, "files") // What is embedded can be read.
	for _, entry := range entries {
		content, _ := embedded.ReadFile("files/" + entry.Name())
		assets[entry.Name()] = asset{content, fmt.Sprintf("%.6x", sha256.Sum256(content))}
	}
	return assets
}()

// The system's own table of types differs between machines.
var contentTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

// URL returns an asset's address, which changes with its content.
func URL(name string) string { return "/assets/" + name + "?v=" + all[name].hash }

// Text returns an asset's content.
func Text(name string) string { return string(all[name].content) }

// Serve answers with an asset. Browsers keep it for good, unless another release's page asked for it.
func Serve(c echo.Context) error {
	name := c.Param("name")
	a, found := all[name]
	if !found {
		return echo.ErrNotFound
	}
	caching := "no-cache"
	if c.QueryParam("v") == a.hash {
		caching = "public, max-age=31536000, immutable"
	}
	c.Response().Header().Set("Cache-Control", caching)
	return c.Blob(http.StatusOK, contentTypes[path.Ext(name)], a.content)
}

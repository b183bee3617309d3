package v2

import "github.com/labstack/echo/v4"

// streamExports answers the requests for a whole list as a file, which bypass the cache.
func (o Options) streamExports(next echo.HandlerFunc) echo.HandlerFunc { return next }

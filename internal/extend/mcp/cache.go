package mcp

import (
	"encoding/json"
	"path/filepath"

	"belay/internal/base/atomicfile"
	"belay/internal/base/diag"
)

// cacheFormat changes with offers and with what portable makes of a schema.
const cacheFormat = "2"

// cache is the file that keeps a server's offers between starts, or "".
type cache string

func cacheFor(d Definition, o Options) cache {
	if o.CacheDir == "" {
		return ""
	}
	return cache(filepath.Join(o.CacheDir, digest(cacheFormat, o.Dir, d.hash())[:32]+".json"))
}

func (c cache) load() (_ offers, found bool) {
	var all offers
	if data, err := atomicfile.Read(string(c)); err != nil || json.Unmarshal(data, &all) != nil {
		return offers{}, false
	}
	return all, true
}

// save may fail, which costs only a wait at the next start.
func (c cache) save(all offers) {
	if c != "" {
		err := atomicfile.Update(string(c), func([]byte) ([]byte, error) { return json.Marshal(all) })
		diag.Dropped("saving an MCP server's list of tools", err)
	}
}

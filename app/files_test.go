//go:build window

package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/testkit/llmtest"
)

// It uses a probe, since WebKit shows no dialog for a page's file input under WebDriver.
func TestMemoryIsExportedAndImportedThroughTheSystemsDialogs(t *testing.T) {
	d := openBench(t, llmtest.New(t).URL)
	memory := func(args ...string) string {
		return d.run(built(t, "belay"), append([]string{"context", "memory"}, args...)...)
	}
	memory("create", "--scope", "user", "--title", "Café", "--content", "Open late.")
	p := d.launch(built(t, "belay-desktop"), "moveMemory")
	d.screenshotIfFailed()
	press := func() {
		var button struct{ X, FromBottom int }
		p.read(&button)
		d.run("xdotool", "windowactivate", "--sync", d.window("Belay"))
		d.point(button.X, button.FromBottom)
		d.run("xdotool", "click", "1")
	}
	path := filepath.Join(t.TempDir(), "my memory.json")
	choose := func(title string) {
		d.run("xdotool", "windowactivate", "--sync", d.window(title), "key", "ctrl+l", "ctrl+a", "type", path)
		d.screenshot(strings.ToLower(strings.Fields(title)[0]) + "-dialog")
		d.until("the dialog to go", func() bool {
			gone := d.findWindow(title) == ""
			if !gone { // GTK passes over the key until it has read the folder
				d.run("xdotool", "key", "Return")
			}
			return gone
		})
	}

	press()
	choose("Save")
	var exported []byte
	d.until("the file", func() bool {
		exported, _ = os.ReadFile(path)
		return strings.Contains(string(exported), "Open late.")
	})
	edited := strings.NewReplacer("Café", "Bäckerei", "late", "early").Replace(string(exported))
	assert.NoError(t, os.WriteFile(path, []byte(edited), 0o600))
	press()
	choose("Select File")
	p.read(new(bool))
	assert.Contains(t, memory("list"), "Bäckerei")
}

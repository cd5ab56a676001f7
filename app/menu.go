//go:build production || dev || bindings

package app

import (
	_ "embed"
	"encoding/json"
	goruntime "runtime"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// The page reads this too, and carries the commands out.
//
//go:embed shortcuts.json
var shortcutsJSON []byte

type shortcuts struct {
	Commands map[string]struct{ Label, Key string }
	Menus    []struct {
		Title    string
		Commands []string
	}
}

// menuBar sends each command to the page as a "menu" event. The keys are the
// menus' alone: in the window, the page does not listen for them.
func menuBar(b *Bridge) *menu.Menu {
	var table shortcuts
	if err := json.Unmarshal(shortcutsJSON, &table); err != nil {
		panic(err)
	}
	bar := menu.NewMenu()
	for _, m := range table.Menus {
		submenu := bar.AddSubmenu(m.Title)
		for _, name := range m.Commands {
			command := table.Commands[name]
			item := submenu.AddText(command.Label, nil, func(*menu.CallbackData) {
				<-b.attached
				runtime.EventsEmit(b.window, "menu", name)
			})
			if command.Key != "" {
				item.Accelerator = keys.CmdOrCtrl(command.Key)
			}
		}
	}
	return withSystemItems(bar, func(*menu.CallbackData) {
		<-b.attached
		runtime.Quit(b.window)
	})
}

// withSystemItems completes a bar that begins with File and ends with Help.
func withSystemItems(bar *menu.Menu, quit menu.Callback) *menu.Menu {
	file, help := bar.Items[0], bar.Items[len(bar.Items)-1]
	switch goruntime.GOOS {
	case "darwin": // where copy and paste work only through an Edit menu
		mac := menu.NewMenuFromItems(menu.AppMenu(), file, menu.EditMenu())
		mac.Items = append(append(mac.Items, bar.Items[1:len(bar.Items)-1]...), menu.WindowMenu(), help)
		return mac
	case "windows":
		file.SubMenu.AddSeparator()
		file.SubMenu.AddText("Exit", nil, quit)
	default:
		file.SubMenu.AddSeparator()
		file.SubMenu.AddText("Quit", keys.CmdOrCtrl("q"), quit)
	}
	return bar
}
